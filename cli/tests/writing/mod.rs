//! Small glTF files, written for the tests.

// Each test program uses its own part of this.
#![allow(dead_code)]

use base64::Engine;
use serde_json::{Value, json};

#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    pub buffer: Vec<u8>,
}

impl Gltf {
    pub fn new(nodes: Value) -> Self {
        let json = json!({"asset": {"version": "2.0"}, "nodes": nodes, "accessors": [], "bufferViews": [], "animations": []});
        Self { json, buffer: Vec::new() }
    }

    /// Adds an item to a list of the file, and gives its index.
    pub fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len()});
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    pub fn accessor(&mut self, bytes: &[u8], component: u32, shape: &str, count: usize) -> usize {
        let view = self.view(bytes);
        self.push(
            "accessors",
            json!({"bufferView": view, "componentType": component, "type": shape, "count": count}),
        )
    }

    pub fn floats<const N: usize>(&mut self, elements: &[[f32; N]]) -> usize {
        let shape = match N {
            1 => "SCALAR",
            3 => "VEC3",
            4 => "VEC4",
            _ => "MAT4",
        };
        self.accessor(bytemuck::cast_slice(elements.as_flattened()), 5126, shape, elements.len())
    }

    pub fn animation(&mut self, name: &str) {
        self.push("animations", json!({"name": name, "samplers": [], "channels": []}));
    }

    /// Adds a linear channel to the last animation.
    pub fn channel<const N: usize>(
        &mut self,
        node: usize,
        path: &str,
        times: &[f32],
        values: &[[f32; N]],
    ) {
        let (input, output) = (self.floats(times.as_chunks::<1>().0), self.floats(values));
        let animation = self.json["animations"].as_array_mut().unwrap().last_mut().unwrap();
        let samplers = animation["samplers"].as_array_mut().unwrap();
        samplers.push(json!({"input": input, "output": output}));
        let channel =
            json!({"sampler": samplers.len() - 1, "target": {"node": node, "path": path}});
        animation["channels"].as_array_mut().unwrap().push(channel);
    }

    pub fn with_uri(&self, uri: Option<&str>) -> String {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"byteLength": self.buffer.len(), "uri": uri}]);
        json.to_string()
    }

    pub fn text(&self) -> String {
        let data = base64::prelude::BASE64_STANDARD.encode(&self.buffer);
        self.with_uri(Some(&format!("data:application/octet-stream;base64,{data}")))
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.with_uri(None).into_bytes();
        json.resize(json.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let (size, buffer) = (28 + json.len() + self.buffer.len(), &self.buffer);
        [
            &b"glTF"[..],
            &word(2),
            &word(size),
            &word(json.len()),
            b"JSON",
            &json,
            &word(buffer.len()),
            b"BIN\0",
            buffer,
        ]
        .concat()
    }
}

/// A hand that comes before its parent, a skinned triangle with two morph targets, and a rigid one.
pub fn arm() -> Gltf {
    let mut file = Gltf::new(json!([
        {"name": "hand", "translation": [1, 0, 0], "children": [3]},
        {"name": "arm", "children": [0], "matrix": [0,2,0,0, -2,0,0,0, 0,0,2,0, 5,6,7,1]},
        {"name": "face", "mesh": 0, "skin": 0},
        {"name": "hand", "mesh": 1},
    ]));
    let positions = file.floats(&[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
    let [first, second] = [0, 1].map(|entry| file.accessor(&[entry; 12], 5121, "VEC4", 3));
    let weights = file.floats(&[[0.5, 0.0, 0.0, 0.0]; 3]);
    file.json["skins"] = json!([{"name": "body", "joints": [1, 0]}]);
    let attributes = json!({"POSITION": positions, "JOINTS_0": first, "WEIGHTS_0": weights, "JOINTS_1": second, "WEIGHTS_1": weights});
    file.json["meshes"] = json!([
        {"primitives": [{"attributes": attributes, "targets": [{"POSITION": positions}, {}]}],
         "weights": [0.25, 0.5], "extras": {"targetNames": ["smile", "blink"]}},
        {"primitives": [{"attributes": {"POSITION": positions}}]},
    ]);
    file.animation("wave");
    file.channel(0, "rotation", &[0.0, 1.0], &[[0.0, 0.0, 0.0, 1.0], [0.6, 0.0, 0.0, 0.8]]);
    file.channel(2, "weights", &[0.0, 2.0], &[[0.0], [1.0], [1.0], [0.0]]);
    file
}
