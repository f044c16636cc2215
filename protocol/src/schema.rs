//! One JSON Schema for every method, notification and file.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Map, Value, json};

use crate::record::Record;
use crate::rpc::{self, Method, Notification};
use crate::{PROTOCOL, methods};

/// The whole schema.
pub fn generate() -> Value {
    let mut catalogue = Catalogue {
        generator: SchemaSettings::draft2020_12().into_generator(),
        methods: Map::new(),
        callbacks: Map::new(),
        notifications: Map::new(),
        files: Map::new(),
    };
    catalogue.file::<Record>("record");
    methods::describe(&mut catalogue);
    let error = catalogue.reference::<rpc::Error>();

    let mut root = object(Map::from_iter([
        ("methods".into(), object(catalogue.methods)),
        ("callbacks".into(), object(catalogue.callbacks)),
        ("notifications".into(), object(catalogue.notifications)),
        ("files".into(), object(catalogue.files)),
        ("error".into(), error),
    ]));
    root["$schema"] = "https://json-schema.org/draft/2020-12/schema".into();
    root["title"] = "Protocol".into();
    root["description"] = format!("The socket messages and files of pictl, protocol {PROTOCOL}.").into();
    root["$defs"] = catalogue.generator.take_definitions(true).into();
    root
}

/// Collects the parts of the schema.
pub(crate) struct Catalogue {
    generator: SchemaGenerator,
    methods: Map<String, Value>,
    callbacks: Map<String, Value>,
    notifications: Map<String, Value>,
    files: Map<String, Value>,
}

impl Catalogue {
    /// A request that the daemon answers.
    pub fn method<M: Method<Output: JsonSchema> + JsonSchema>(&mut self) {
        let exchange = self.exchange::<M>();
        self.methods.insert(M::NAME.into(), exchange);
    }

    /// A request that the daemon makes of an extension.
    pub fn callback<M: Method<Output: JsonSchema> + JsonSchema>(&mut self) {
        let exchange = self.exchange::<M>();
        self.callbacks.insert(M::NAME.into(), exchange);
    }

    pub fn notification<N: Notification + JsonSchema>(&mut self) {
        let params = self.reference::<N>();
        self.notifications.insert(N::NAME.into(), params);
    }

    pub fn file<F: JsonSchema>(&mut self, name: &str) {
        let content = self.reference::<F>();
        self.files.insert(name.into(), content);
    }

    fn exchange<M: Method<Output: JsonSchema> + JsonSchema>(&mut self) -> Value {
        let (params, result) = (self.reference::<M>(), self.reference::<M::Output>());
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
