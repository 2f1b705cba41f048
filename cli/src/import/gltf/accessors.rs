//! The numbers of a glTF accessor, of any component type, strided or sparse.

use super::buffers::Buffers;
use super::schema::{Accessor, Whole};
use crate::import::{Error, Result, quoted};

/// The most numbers in one accessor.
const MOST_NUMBERS: usize = 1 << 26;

/// An accessor's `type`, and the numbers in each of its elements.
#[derive(Clone, Copy)]
pub struct Shape(&'static str, usize);

pub const SCALAR: Shape = Shape("SCALAR", 1);
pub const VEC3: Shape = Shape("VEC3", 3);
pub const VEC4: Shape = Shape("VEC4", 4);
pub const MAT4: Shape = Shape("MAT4", 16);

#[derive(Clone, Copy, PartialEq)]
enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn of(code: Whole) -> Result<Self> {
        Ok(match code.0 {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            other => return Err(Error::new(format!("{other} is not a component type"))),
        })
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    /// A normalised integer is divided by the largest of its type, and is no less than -1.
    fn read(self, bytes: &[u8], is_normalised: bool) -> f64 {
        let (value, largest) = match (self, bytes) {
            (Self::I8, &[a]) => (f64::from(a.cast_signed()), i8::MAX.into()),
            (Self::U8, &[a]) => (a.into(), u8::MAX.into()),
            (Self::I16, &[a, b]) => (i16::from_le_bytes([a, b]).into(), i16::MAX.into()),
            (Self::U16, &[a, b]) => (u16::from_le_bytes([a, b]).into(), u16::MAX.into()),
            (Self::U32, &[a, b, c, d]) => {
                (u32::from_le_bytes([a, b, c, d]).into(), u32::MAX.into())
            }
            (Self::F32, &[a, b, c, d]) => return f32::from_le_bytes([a, b, c, d]).into(),
            _ => unreachable!("the caller cuts the bytes to this type's size"),
        };
        let largest: f64 = largest;
        if is_normalised { (value / largest).max(-1.0) } else { value }
    }
}

/// Where some elements are in a buffer view.
struct Elements {
    view: Whole,
    offset: Whole,
    count: usize,
    width: usize,
    component: Component,
    is_normalised: bool,
}

impl Buffers<'_> {
    /// The numbers of an accessor, one element after another.
    pub fn floats(&self, index: Whole, shape: Shape) -> Result<Vec<f32>> {
        self.numbers(index, shape, |number| number as f32)
    }

    /// The elements of a `VEC3` accessor.
    pub fn vectors(&self, index: Whole) -> Result<Vec<[f32; 3]>> {
        Ok(self.floats(index, VEC3)?.as_chunks().0.to_vec())
    }

    /// The numbers of an accessor of indices.
    pub fn integers(&self, index: Whole, shape: Shape) -> Result<Vec<u32>> {
        self.numbers(index, shape, |number| number as u32)
    }

    fn numbers<T: Copy>(
        &self,
        index: Whole,
        shape: Shape,
        convert: fn(f64) -> T,
    ) -> Result<Vec<T>> {
        let accessor = index.find(&self.root.accessors, "accessor")?;
        self.read(accessor, shape, convert)
            .map_err(|error| error.within(format!("accessor {}", index.0)))
    }

    fn read<T: Copy>(
        &self,
        accessor: &Accessor,
        Shape(name, width): Shape,
        convert: fn(f64) -> T,
    ) -> Result<Vec<T>> {
        let (count, most) = (accessor.count.0, MOST_NUMBERS / width);
        if accessor.shape != name {
            let found = quoted(&accessor.shape);
            return Err(Error::new(format!("its type is {found}, but its use needs {name}")));
        } else if !(1..=most).contains(&count) {
            return Err(Error::new(format!("its count is {count}, and not from 1 to {most}")));
        }
        self.allow(count * width, size_of::<T>())?;
        let (component, is_normalised) =
            (Component::of(accessor.component_type)?, accessor.normalized);
        let values = |view, offset, count| {
            self.gather(&Elements { view, offset, count, width, component, is_normalised }, convert)
        };
        let mut numbers = match accessor.buffer_view {
            Some(view) => values(view, accessor.byte_offset, count)?,
            None => vec![convert(0.0); count * width],
        };
        let Some(sparse) = &accessor.sparse else { return Ok(numbers) };
        if sparse.count.0 > count {
            return Err(Error::new("it has more sparse values than elements"));
        }
        let indices = Elements {
            view: sparse.indices.buffer_view,
            offset: sparse.indices.byte_offset,
            count: sparse.count.0,
            width: 1,
            component: Component::of(sparse.indices.component_type)?,
            is_normalised: false,
        };
        let changes = values(sparse.values.buffer_view, sparse.values.byte_offset, sparse.count.0)?;
        let indices = self.gather(&indices, |index| index as usize)?;
        for (index, change) in indices.into_iter().zip(changes.chunks_exact(width)) {
            if index >= count {
                return Err(Error::new(format!("its sparse index {index} is past its end")));
            }
            numbers[index * width..][..width].copy_from_slice(change);
        }
        Ok(numbers)
    }

    fn gather<T>(&self, elements: &Elements, convert: fn(f64) -> T) -> Result<Vec<T>> {
        let &Elements { view, offset, count, width, component, is_normalised } = elements;
        let ((bytes, stride), size) = (self.view(view)?, width * component.size());
        let stride = if stride == 0 { size } else { stride };
        let needed = (count.saturating_sub(1) as u64) * stride as u64 + size as u64;
        let bytes =
            bytes.get(offset.0..).filter(|own| stride >= size && own.len() as u64 >= needed);
        let bytes =
            bytes.ok_or_else(|| Error::new(format!("it does not fit buffer view {}", view.0)))?;
        let mut numbers = Vec::with_capacity(count * width);
        for element in bytes.chunks(stride).take(count) {
            for number in element[..size].chunks_exact(component.size()) {
                numbers.push(convert(component.read(number, is_normalised)));
            }
        }
        Ok(numbers)
    }
}
