//! The table of data formats that the tests run over.

use gc::serde::Graph;
use serde::Serialize;
use serde::de::DeserializeOwned;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Json,
    Cbor,
    MessagePack,
    NamedMessagePack,
    Ron,
    NamedRon,
    Toml,
    Bincode,
    Postcard,
}

use Format::*;

pub const ALL: &[Format] = &[
    Json,
    Cbor,
    NamedMessagePack,
    Ron,
    NamedRon,
    Toml,
    MessagePack,
    Bincode,
    Postcard,
];
/// Those that store the names of fields.
pub const SELF_DESCRIBING: &[Format] = ALL.split_at(6).0;
/// Those in which `untagged`, `tag` and `flatten` work. Serde takes a struct's name in RON for a variant's.
pub const BUFFERABLE: &[Format] = &[Json, Cbor, NamedMessagePack, Ron, Toml];

fn text(error: impl ToString) -> String {
    error.to_string()
}

impl Format {
    /// Writes a value as it is, with no `Graph` around it.
    pub fn encode(self, value: &impl Serialize) -> Result<Vec<u8>, String> {
        match self {
            Json => serde_json::to_vec(value).map_err(text),
            Cbor => {
                let mut bytes = Vec::new();
                ciborium::into_writer(value, &mut bytes).map_err(text)?;
                Ok(bytes)
            }
            MessagePack => rmp_serde::to_vec(value).map_err(text),
            NamedMessagePack => rmp_serde::to_vec_named(value).map_err(text),
            Ron | NamedRon => {
                let style = ron::ser::PrettyConfig::new().struct_names(self == NamedRon);
                let style = style.indentor("").new_line("");
                ron::ser::to_string_pretty(value, style)
                    .map(Vec::from)
                    .map_err(text)
            }
            Toml => toml::to_string(value).map(Vec::from).map_err(text),
            Bincode => bincode::serialize(value).map_err(text),
            Postcard => postcard::to_stdvec(value).map_err(text),
        }
    }

    /// Reads a graph of either version.
    pub fn read<T: DeserializeOwned>(self, bytes: &[u8]) -> Result<T, String> {
        let graph: Result<Graph<T>, String> = match self {
            Json => serde_json::from_slice(bytes).map_err(text),
            Cbor => ciborium::from_reader(bytes).map_err(text),
            MessagePack | NamedMessagePack => rmp_serde::from_slice(bytes).map_err(text),
            Ron | NamedRon => ron::de::from_bytes(bytes).map_err(text),
            // The whole error would quote the line, which is the whole table.
            Toml => toml::from_slice(bytes).map_err(|error| text(error.message())),
            Bincode => bincode::deserialize(bytes).map_err(text),
            Postcard => postcard::from_bytes(bytes).map_err(text),
        };
        graph.map(|Graph(value)| value)
    }

    /// Checks that an error names its cause. Postcard's errors have no room for a message.
    #[track_caller]
    pub fn assert_refused<T>(self, outcome: Result<T, String>, cause: &str) {
        let error = outcome
            .err()
            .unwrap_or_else(|| panic!("{self:?} accepts it"));
        assert!(
            self == Postcard || error.contains(cause),
            "{self:?}: {error}"
        );
    }

    pub fn try_write(self, value: &impl Serialize) -> Result<Vec<u8>, String> {
        self.encode(&Graph(value))
    }

    /// A document of version 1, whose handles the caller spells as numbers, pairs and strings.
    pub fn version_1(self, root: impl Serialize, table: impl Serialize) -> Vec<u8> {
        #[derive(Serialize)]
        struct Graph<R, T> {
            format_version: u32,
            root: R,
            table: T,
        }

        self.encode(&Graph {
            format_version: 1,
            root,
            table,
        })
        .unwrap()
    }

    #[track_caller]
    pub fn write(self, value: &impl Serialize) -> Vec<u8> {
        self.try_write(value).unwrap()
    }

    /// Writes a value, and reads it as a type that may be another.
    #[track_caller]
    pub fn convert<T: DeserializeOwned>(self, value: &impl Serialize) -> Result<T, String> {
        self.read(&self.write(value))
    }

    #[track_caller]
    pub fn copy<T: Serialize + DeserializeOwned>(self, value: &T) -> T {
        self.convert(value).unwrap()
    }
}

/// A failure's output ends with the format that failed. Under Miri, only the first is tried.
pub fn each(formats: &[Format]) -> impl Iterator<Item = Format> {
    formats
        .iter()
        .copied()
        .take(if cfg!(miri) { 1 } else { usize::MAX })
        .inspect(|format| println!("{format:?}"))
}

/// The size, or a far smaller one under Miri.
pub const fn size(native: usize) -> usize {
    if cfg!(miri) && native > 4 { 4 } else { native }
}

pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap()
}

/// Two values have the same picture only if they have the same contents and the same sharing.
pub fn picture(value: &impl Serialize) -> String {
    json(&Graph(value))
}

#[track_caller]
pub fn assert_heap_is_empty() {
    gc::collect();
    let stats = gc::stats();
    assert_eq!(
        (stats.live_objects, stats.live_bytes, stats.external_bytes),
        (0, 0, 0)
    );
}
