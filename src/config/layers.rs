//! Lays a config file and `--set` values over a base, and names the source of anything wrong.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use toml::{Table, Value};

use super::{Config, SCOPED_DEFAULTS, Scope};
use crate::system::files::read_text;

/// What the user asked for, weakest first.
#[derive(Clone, Debug, Default)]
pub struct Layers {
    pub file: Option<PathBuf>,
    /// Dotted keys, and values in TOML or as bare words.
    pub values: Vec<(String, String)>,
}

impl Layers {
    /// Within a layer, the `[for.SCOPE]` tables of `scopes` win over the rest, the later over the earlier.
    pub fn over(&self, base: Config, scopes: &[Scope]) -> Result<Config> {
        let mut config = base;
        if let Some(path) = &self.file {
            let (text, before) = (read_text(path)?, config.clone());
            config = config.with_text(&text, scopes).with_context(|| path.display().to_string())?;
            // The paths that a file names are relative to it.
            let folder = path.parent().unwrap_or(Path::new(""));
            if config.cleanse.ad_files != before.cleanse.ad_files {
                config.cleanse.ad_files.iter_mut().for_each(|file| *file = folder.join(&file));
            }
            for (file, before) in [
                (&mut config.vectors.file, &before.vectors.file),
                (&mut config.features.paraphrases, &before.features.paraphrases),
                (&mut config.stance.related, &before.stance.related),
            ] {
                if file != before && file != Path::new("") {
                    *file = folder.join(&file);
                }
            }
            for (name, before) in [
                (&mut config.graph.transformer, &before.graph.transformer),
                (&mut config.claim.transformer, &before.claim.transformer),
                (&mut config.transformer.encoder, &before.transformer.encoder),
            ] {
                if name != before && !name.is_empty() && folder.join(&name).is_dir() {
                    *name = folder.join(&name).display().to_string();
                }
            }
        }
        for (key, text) in &self.values {
            let value = text.parse().unwrap_or_else(|_| Value::String(text.clone()));
            let layer = key.rsplit('.').fold(value, |inner, name| Table::from_iter([(name.into(), inner)]).into());
            config = config.with(layer, scopes).with_context(|| format!("setting {key}={text}"))?;
        }
        Ok(config)
    }
}

impl Config {
    /// The best recipe that we know for these scopes.
    pub fn defaults(scopes: &[Scope]) -> Config {
        Config::default().with_text(SCOPED_DEFAULTS, scopes).expect("the defaults are valid")
    }

    /// A resolved config, as a run stores it.
    pub fn read(path: &Path) -> Result<Config> {
        Config::default().with_text(&read_text(path)?, &[]).with_context(|| path.display().to_string())
    }

    /// Each setting that `other` changes, in words.
    pub fn differences(&self, other: &Config) -> Result<Vec<String>> {
        let (mut ours, mut theirs) = (BTreeMap::new(), BTreeMap::new());
        flatten("", Value::try_from(self)?, &mut ours);
        flatten("", Value::try_from(other)?, &mut theirs);
        let changed = ours.iter().filter(|(key, value)| theirs[*key] != **value);
        Ok(changed.map(|(key, value)| format!("{key} = {value}, not {}", theirs[key])).collect())
    }

    fn with_text(self, text: &str, scopes: &[Scope]) -> Result<Config> {
        // Read as a config first: only that error carries the line and column.
        toml::from_str::<Config>(text).map_err(|cause| anyhow!("{}", cause.to_string().trim_end()))?;
        self.with(toml::from_str::<Table>(text)?.into(), scopes)
    }

    fn with(self, layer: Value, scopes: &[Scope]) -> Result<Config> {
        let (mut merged, scoped) = (Value::try_from(self)?, layer.get("for").cloned());
        merge(&mut merged, layer);
        let mut config: Config = merged.try_into().map_err(|cause: toml::de::Error| anyhow!("{}", cause.message()))?;
        config.r#for.clear();
        config.check_ranges()?;
        for scope in scopes {
            if let Some(layer) = scoped.as_ref().and_then(|tables| tables.get(format!("{scope:?}").to_lowercase())) {
                config = config.with(layer.clone(), scopes)?;
            }
        }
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
        Layers { file: Some(path), values }
            .over(Config::default(), &[Scope::Hre, Scope::Ip])
            .map_err(|error| format!("{error:#}"))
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
    fn scoped_tables_apply_to_their_scopes_alone() {
        let file = "[train]\nbatch = 8\n[for.hre]\ntrain.batch = 9\nfor.ip.train.epochs = 3\n[for.cde]\nseed = 5";
        let config = resolve(file, &[("for.ip.train.steps", "7"), ("for.xgb.train.steps", "6")]).unwrap();
        assert_eq!((config.seed, config.train.batch, config.train.epochs, config.train.steps), (1, 9, 3, 7));
        assert!(resolve("[for.lstm]", &[]).unwrap_err().contains("unknown variant `lstm`"));
        assert!(resolve("[for.cde]\n\nsed = 1", &[]).unwrap_err().contains("line 3"));
    }

    #[test]
    fn no_scoped_default_shows_through_the_papers_recipe() {
        for model in [Scope::Svm, Scope::Xgb, Scope::Cde, Scope::Rde, Scope::Ahde, Scope::Hre] {
            for scopes in [&[model][..], &[model, Scope::Ip], &[model, Scope::Labelled], &[model, Scope::Whole]] {
                let paper = Layers { file: Some("configs/paper.toml".into()), values: Vec::new() };
                let [a, b] =
                    [Config::default(), Config::defaults(scopes)].map(|base| paper.over(base, scopes).unwrap());
                assert_eq!(a.differences(&b).unwrap(), [""; 0], "{scopes:?}");
            }
        }
    }

    #[test]
    fn the_papers_recipes_leave_the_other_models_their_own() {
        let keeps = |scopes: &[Scope], read: &[&str], ignored: &[&str]| {
            for file in ["configs/paper.toml", "configs/official.toml"] {
                let own = Config::defaults(scopes);
                let theirs = Layers { file: Some(file.into()), values: Vec::new() }.over(own.clone(), scopes);
                let among = |keys: &[&str], change: &str| keys.iter().any(|key| change.starts_with(key));
                let mut changes = own.differences(&theirs.unwrap()).unwrap();
                changes.retain(|change| among(read, change) && !among(ignored, change));
                assert_eq!(changes, [""; 0], "{file} {scopes:?}");
            }
        };
        let read = ["tokenizer.", "vectors.", "graph.", "train.", "model.embedding", "model.chunk_tokens"];
        keeps(&[Scope::Graph], &read, &["train.examples", "train.negatives"]);
        keeps(&[Scope::Stance, Scope::Labelled], &["tokenizer.size", "train."], &["train.examples", "train.negatives"]);
        for more in [&[][..], &[Scope::Ip], &[Scope::Labelled], &[Scope::Ip, Scope::Labelled]] {
            keeps(&[&[Scope::Transformer], more].concat(), &["tokenizer.size", "transformer.", "train."], &[]);
        }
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
