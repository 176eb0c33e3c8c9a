//! Lays a config file and `--set` values over a base, and names the source of anything wrong.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use toml::{Table, Value};

use super::Config;
use crate::system::files::read_text;

/// What the user asked for, weakest first.
#[derive(Clone, Debug, Default)]
pub struct Layers {
    pub file: Option<PathBuf>,
    /// Dotted keys, and values in TOML or as bare words.
    pub values: Vec<(String, String)>,
}

impl Layers {
    pub fn over(&self, base: Config) -> Result<Config> {
        let mut config = base;
        if let Some(path) = &self.file {
            let text = read_text(path)?;
            config = config.with_file(path, &text).with_context(|| path.display().to_string())?;
        }
        for (key, text) in &self.values {
            let value = text.parse().unwrap_or_else(|_| Value::String(text.clone()));
            let layer = key.rsplit('.').fold(value, |inner, name| Table::from_iter([(name.into(), inner)]).into());
            config = config.with(layer).with_context(|| format!("setting {key}={text}"))?;
        }
        Ok(config)
    }
}

impl Config {
    /// A resolved config, as a run stores it: its paths stay as they are.
    pub fn read(path: &Path) -> Result<Config> {
        Config::default().with_file("".as_ref(), &read_text(path)?).with_context(|| path.display().to_string())
    }

    /// Each setting that `other` changes, in words.
    pub fn differences(&self, other: &Config) -> Result<Vec<String>> {
        let (mut ours, mut theirs) = (BTreeMap::new(), BTreeMap::new());
        flatten("", Value::try_from(self)?, &mut ours);
        flatten("", Value::try_from(other)?, &mut theirs);
        let changed = ours.iter().filter(|(key, value)| theirs[*key] != **value);
        Ok(changed.map(|(key, value)| format!("{key} = {value}, not {}", theirs[key])).collect())
    }

    fn with_file(self, path: &Path, text: &str) -> Result<Config> {
        // Read as a config first: only that error carries the line and column.
        let alone: Config = toml::from_str(text).map_err(|cause| anyhow!("{}", cause.to_string().trim_end()))?;
        let mut config = self.with(toml::from_str::<Table>(text)?.into())?;
        if !alone.cleanse.ad_files.is_empty() {
            let folder = path.parent().unwrap_or(Path::new(""));
            config.cleanse.ad_files = alone.cleanse.ad_files.iter().map(|file| folder.join(file)).collect();
        }
        Ok(config)
    }

    fn with(self, layer: Value) -> Result<Config> {
        let mut merged = Value::try_from(self)?;
        merge(&mut merged, layer);
        let config: Config = merged.try_into().map_err(|cause: toml::de::Error| anyhow!("{}", cause.message()))?;
        config.check_ranges()?;
        Ok(config)
    }
}

fn merge(base: &mut Value, layer: Value) {
    match (base, layer) {
        (Value::Table(base), Value::Table(layer)) => {
            for (key, value) in layer {
                merge(base.entry(key).or_insert(Value::Boolean(false)), value);
            }
        }
        (base, layer) => *base = layer,
    }
}

fn flatten(key: &str, value: Value, into: &mut BTreeMap<String, Value>) {
    match value {
        Value::Table(table) => table.into_iter().for_each(|(name, v)| flatten(&format!("{key}.{name}"), v, into)),
        leaf => drop(into.insert(key.trim_start_matches('.').into(), leaf)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::TokenKind;

    fn resolve(file: &str, values: &[(&str, &str)]) -> Result<Config, String> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("recipe.toml");
        std::fs::write(&path, file).unwrap();
        let values = values.iter().map(|(key, value)| (key.to_string(), value.to_string())).collect();
        Layers { file: Some(path), values }.over(Config::default()).map_err(|error| format!("{error:#}"))
    }

    #[test]
    fn later_layers_win() {
        let file = "\u{feff}seed = 4\r\n[train]\r\nbatch = 8\r\nepochs = 2\r\n";
        let config = resolve(file, &[("train.batch", "16"), ("tokenizer.kind", "word"), ("dataset.dev", "7")]).unwrap();
        assert_eq!((config.seed, config.train.batch, config.train.epochs), (4, 16, 2));
        assert_eq!((config.tokenizer.kind, config.dataset.dev), (TokenKind::Word, 7.0));
        assert_eq!(config.differences(&Config { seed: 5, ..config.clone() }).unwrap(), ["seed = 4, not 5"]);
    }

    #[test]
    fn errors_name_the_source_and_the_cause() {
        let error = resolve("[train]\n\nbatchh = 8", &[]).unwrap_err();
        assert!(["recipe.toml", "line 3", "batchh"].iter().all(|part| error.contains(part)), "{error}");
        let error = resolve("[model]\ndropout = nan", &[]).unwrap_err();
        assert!(error.contains("recipe.toml: model.dropout is NaN"), "{error}");
        let error = resolve("", &[("trian.batch", "8")]).unwrap_err();
        assert!(error.contains("setting trian.batch=8: unknown field `trian`"), "{error}");
    }

    #[test]
    fn the_manual_lists_every_key_with_its_default() {
        let mut keys = BTreeMap::new();
        flatten("", Value::try_from(Config::default()).unwrap(), &mut keys);
        let manual = std::fs::read_to_string("docs/config.md").unwrap();
        for (key, default) in keys {
            assert!(manual.contains(&format!("| `{key}` | `{default}` |")), "{key} = {default}");
        }
    }
}
