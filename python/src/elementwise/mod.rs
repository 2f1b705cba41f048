//! The functions whose result for one place in the batch depends only on the arguments there.

/// Declares functions that call the method of `Kernels` that has their name, with the same arguments.
///
/// After the inputs come any strings of `choices`, with their defaults. The square brackets list
/// which of `scalar_first` and `degrees` the function takes. After the result there may be a second
/// one, with the keyword that asks for it, and then an expression for the library's options.
macro_rules! elementwise {
    ($(
        $(#[$doc:meta])*
        fn $name:ident($($input:ident: $kind:ident),+ $(; $choice:ident = $default:tt)?) [$($flag:ident),*]
            -> $result:ident $(, $second:ident if $wanted:ident)? $(=> $options:expr)?;
    )*) => {
        $(
            $(#[$doc])*
            #[pyfunction]
            #[pyo3(signature = ($($input,)+ *, $($choice=$default,)? $($wanted=false,)? $($flag=false,)* out=None))]
            fn $name<'py>(
                py: Python<'py>,
                $($input: &Object<'py>,)+
                $($choice: &str,)?
                $($wanted: bool,)?
                $($flag: bool,)*
                out: Option<&Object<'py>>,
            ) -> PyResult<Object<'py>> {
                let mut call = Call::new(py, false, false);
                $(call.$flag = $flag;)*
                $(let $choice = crate::choices::$choice($choice)?;)?
                $(let $input = call.input(stringify!($input), $input, $kind)?;)+
                let out = call.output($result, out)?;
                $(let $wanted = call.output_if($wanted, $second)?;)?
                call.run(|run| {
                    Ok(quatkern::Kernels::fastest().$name(
                        run.view_mut(out)?,
                        $(run.view_if($wanted)?,)?
                        $(run.view($input)?,)+
                        $($choice,)?
                        $($options,)?
                    )?)
                })
            }
        )*

        pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
            crate::add_functions!(module, $($name),*);
            Ok(())
        }
    };
}

mod algebra;
mod irregular;
mod splines;

use pyo3::prelude::*;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    algebra::register(module)?;
    irregular::register(module)?;
    splines::register(module)
}
