//! `[restore]`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Which flags a restored Pi is given again. Each is a name, such as `--depth`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RestoreSettings {
    /// These are given again with no question, whatever their value.
    pub keep_flags: Vec<String>,
    /// These are never given again, even if `keep_flags` has them.
    pub drop_flags: Vec<String>,
}
