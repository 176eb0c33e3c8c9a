//! All that the output of `score` depends on, but for its input. A run is resumed only with the same settings.

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::ScoreOptions;
use super::state::{CLAIMS_SETTING, VERSION_SETTING};
use crate::corpus::Reader;
use crate::nn::Backend;
use crate::run::{Detector, Run};
use crate::system::files::Checksum;

fn checksums(run: &Path) -> Result<Vec<Checksum>> {
    Run::open(run)?.scoring_files()?.iter().map(|name| Checksum::of(&run.join(name))).collect()
}

impl ScoreOptions {
    /// Each key completes the sentence "it is of a run with another ...".
    pub(super) fn settings(&self, detector: &Detector, reader: &Reader) -> Result<Value> {
        let (reading, options) = (&self.source.reading, self.detector);
        // A folder is known by its checksum, however its path is spelled.
        let claims_model = detector.claims_model.as_deref().unwrap_or_default().rsplit("@xxh3:").next();
        let run = (detector.kind, detector.best, self.run.as_deref().map(checksums).transpose()?);
        // What `auto` and the default precision stand for depends on the machine.
        let backend = Backend::open_in(options.device, options.precision.unwrap_or_default())?;
        let claims_backend = detector.has_cross_encoder().then(|| options.claims_backend()).transpose()?;
        Ok(json!({
            (CLAIMS_SETTING): detector.checks_claims().then_some(claims_model),
            (VERSION_SETTING): env!("CARGO_PKG_VERSION"),
            "--run": serde_json::to_string(&run)?,
            "--false-alarms": options.false_alarms,
            "--device": if backend.device().is_cuda() { "cuda" } else { "cpu" },
            "--precision": (backend.precision(), claims_backend.map(Backend::precision)),
            "--format": format!("{:?}", self.format),
            "--keep": self.kept(),
            "set of columns": Vec::from_iter(self.columns(detector).into_iter().map(|column| column.name)),
            "--top": self.top,
            "--set-aside": self.set_aside.checksum(),
            "--report": self.report.is_some(),
            "--rejects": reading.rejects.is_some(),
            "--shard": format!("{:?}", self.shard),
            "list of files to share out": reader.file_names,
            "--encoding": reading.encoding.map(|encoding| encoding.name()),
            "--table": reading.table,
            "choice of fields": reading.fields.named,
        }))
    }
}
