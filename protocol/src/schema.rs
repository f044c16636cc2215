//! One JSON Schema for every method, notification and file.

use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Map, Value, json};

use crate::config::Config;
use crate::history::HistoryLine;
use crate::marks::MarksFile;
use crate::profile::{Handoff, ProfileState};
use crate::record::Record;
use crate::restore::{FlagAnswers, Handover, RestoreEntry, RestoreNote};
use crate::rpc::{self, Method, Notification};
use crate::served::ServedFrom;
use crate::{PROTOCOL, methods, notification};

/// A reader can do nothing with a word of these enums that it does not know. Every other enum may gain words.
const CLOSED_ENUMS: [&str; 4] = ["Choice", "Connect", "Step", "TerminalSignal"];

/// The whole schema.
pub fn generate() -> Value {
    let mut builder = SchemaBuilder::default();
    methods::describe(&mut builder);
    builder.file::<Record>("record");
    builder.file::<Config>("config");
    builder.file::<MarksFile>("attention");
    builder.file::<HistoryLine>("history");
    builder.file::<notification::Notification>("notification");
    builder.file::<ProfileState>("profile");
    builder.file::<Handoff>("handoff");
    builder.file::<RestoreEntry>("restore_entry");
    builder.file::<RestoreNote>("restore_note");
    builder.file::<FlagAnswers>("restore_flags");
    builder.file::<Handover>("restore_handover");
    builder.file::<ServedFrom>("served");
    builder.file::<crate::task_file::TaskFile>("tasks");
    let error = builder.reference::<rpc::Error>();
    let mut definitions = builder.generator.take_definitions(true);
    let open = definitions.iter_mut().filter(|(name, _)| !CLOSED_ENUMS.contains(&name.as_str()));
    open.filter_map(|(_, schema)| schema.as_object_mut()).for_each(allow_later_values);

    let mut root = object(Map::from_iter([
        ("methods".into(), object(builder.methods)),
        ("callbacks".into(), object(builder.callbacks)),
        ("notifications".into(), object(builder.notifications)),
        ("files".into(), object(builder.files)),
        ("error".into(), error),
    ]));
    root["$schema"] = "https://json-schema.org/draft/2020-12/schema".into();
    root["title"] = "Protocol".into();
    root["description"] = format!("The socket messages and files of pictl, protocol {PROTOCOL}.").into();
    root["$defs"] = definitions.into();
    root
}

/// Lets an enum's schema accept any string, because a later release may add a value.
fn allow_later_values(schema: &mut Map<String, Value>) {
    let known = match (schema.remove("oneOf"), schema.remove("enum")) {
        (Some(Value::Array(described)), _) => described,
        (_, Some(listed)) => vec![json!({"type": "string", "enum": listed})],
        _ => return,
    };
    let later = json!({"type": "string", "$comment": "A value from a later release."});
    schema.insert("anyOf".into(), known.into_iter().chain([later]).collect());
}

/// Collects the parts of the schema.
#[derive(Default)]
struct SchemaBuilder {
    generator: SchemaGenerator,
    methods: Map<String, Value>,
    callbacks: Map<String, Value>,
    notifications: Map<String, Value>,
    files: Map<String, Value>,
}

impl methods::Catalogue for SchemaBuilder {
    fn method<M: Method<Output: JsonSchema> + JsonSchema>(&mut self) {
        let exchange = self.exchange::<M>();
        self.methods.insert(M::NAME.into(), exchange);
    }

    fn callback<M: Method<Output: JsonSchema> + JsonSchema>(&mut self) {
        let exchange = self.exchange::<M>();
        self.callbacks.insert(M::NAME.into(), exchange);
    }

    fn notification<N: Notification + JsonSchema>(&mut self) {
        let params = self.reference::<N>();
        self.notifications.insert(N::NAME.into(), params);
    }
}

impl SchemaBuilder {
    fn file<F: JsonSchema>(&mut self, name: &str) {
        let content = self.reference::<F>();
        self.files.insert(name.into(), content);
    }

    fn exchange<M: Method<Output: JsonSchema> + JsonSchema>(&mut self) -> Value {
        let params = self.reference::<M>();
        let result = self.reference::<M::Output>();
        object(Map::from_iter([("params".into(), params), ("result".into(), result)]))
    }

    fn reference<T: JsonSchema>(&mut self) -> Value {
        self.generator.subschema_for::<T>().into()
    }
}

fn object(properties: Map<String, Value>) -> Value {
    let required: Vec<_> = properties.keys().collect();
    json!({"type": "object", "required": required, "properties": properties, "additionalProperties": false})
}
