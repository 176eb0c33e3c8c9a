//! The encoder of BERT (Devlin et al. 2019), RoBERTa and DistilBERT, on texts that lie end to end with no padding.

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use tch::{Kind, Tensor};

use crate::nn::{Backend, Pass};

/// What `config.json` says.
#[derive(Deserialize)]
pub struct Shape {
    model_type: String,
    #[serde(alias = "dim")]
    hidden_size: i64,
    #[serde(alias = "n_layers")]
    num_hidden_layers: usize,
    #[serde(alias = "n_heads")]
    num_attention_heads: i64,
    #[serde(alias = "hidden_dim")]
    intermediate_size: i64,
    #[serde(alias = "activation")]
    hidden_act: String,
    vocab_size: i64,
    max_position_embeddings: i64,
    layer_norm_eps: Option<f64>,
    position_embedding_type: Option<String>,
}

/// A layer's query, key, value, attention output, its norm, the two dense layers and their norm.
const BERT: [&str; 8] = [
    "attention.self.query",
    "attention.self.key",
    "attention.self.value",
    "attention.output.dense",
    "attention.output.LayerNorm",
    "intermediate.dense",
    "output.dense",
    "output.LayerNorm",
];
const DISTILBERT: [&str; 8] = [
    "attention.q_lin",
    "attention.k_lin",
    "attention.v_lin",
    "attention.out_lin",
    "sa_layer_norm",
    "ffn.lin1",
    "ffn.lin2",
    "output_layer_norm",
];

/// A weight and a bias.
type Part = [Tensor; 2];

pub struct Bert {
    backend: Backend,
    shape: Shape,
    tokens: Tensor,
    /// From the first that is used, with the embedding of the first segment added.
    positions: Tensor,
    norm: Part,
    layers: Vec<[Part; 8]>,
}

impl Shape {
    /// The prefix and the names of a layer's weights, and the position of the first token.
    fn family(&self) -> Result<(&'static str, [&'static str; 8], i64)> {
        Ok(match &*self.model_type {
            "bert" => ("encoder", BERT, 0),
            "roberta" | "xlm-roberta" | "camembert" => ("encoder", BERT, 2),
            "distilbert" => ("transformer", DISTILBERT, 0),
            other => bail!("its model_type is {other}, not bert, roberta, xlm-roberta, camembert or distilbert"),
        })
    }

    pub fn from_json(json: serde_json::Value) -> Result<Self> {
        let shape: Self = serde_json::from_value(json).context("it is not of the BERT family")?;
        let (.., first) = shape.family()?;
        ensure!(shape.hidden_act == "gelu", "its activation is {}, not gelu", shape.hidden_act);
        ensure!(
            shape.position_embedding_type.as_ref().is_none_or(|kind| kind == "absolute"),
            "its positions are relative"
        );
        let (width, heads) = (shape.hidden_size, shape.num_attention_heads);
        ensure!(heads > 0 && width > 0 && width % heads == 0, "its {heads} heads do not divide its width of {width}");
        ensure!(shape.max_position_embeddings >= first + 8, "it has too few positions");
        Ok(shape)
    }
}

impl Bert {
    pub fn new(backend: Backend, shape: Shape, weights: Vec<(String, Tensor)>) -> Result<Self> {
        // A checkpoint with a head puts a prefix before the encoder's names, and an old one has other words for a norm's.
        let plain = |name: &str| {
            let name =
                ["bert.", "roberta.", "distilbert."].iter().fold(name, |name, prefix| name.trim_start_matches(prefix));
            name.replace(".gamma", ".weight").replace(".beta", ".bias")
        };
        let weights: HashMap<_, _> = weights.into_iter().map(|(name, weight)| (plain(&name), weight)).collect();
        let take = |name: &str, size: &[i64]| -> Result<Tensor> {
            let weight = weights.get(name).with_context(|| format!("it has no weight {name}"))?;
            ensure!(
                weight.size() == size,
                "its {name} has the shape {:?}, and its config says {size:?}",
                weight.size()
            );
            Ok(weight.to_kind(Kind::Float).to(backend.device()))
        };
        let part = |name: &str, size: &[i64]| -> Result<Part> {
            Ok([take(&format!("{name}.weight"), size)?, take(&format!("{name}.bias"), &size[..1])?])
        };
        let ((prefix, names, first), width, inner) = (shape.family()?, shape.hidden_size, shape.intermediate_size);
        let mut positions = take("embeddings.position_embeddings.weight", &[shape.max_position_embeddings, width])?;
        if let Some(segments) = weights.get("embeddings.token_type_embeddings.weight") {
            positions = positions.f_add(&segments.f_get(0)?.to_kind(Kind::Float).to(backend.device()))?;
        }
        let layer = |layer: usize| {
            let square = &[width, width][..];
            let sizes = [square, square, square, square, &[width], &[inner, width], &[width, inner], &[width]];
            let parts =
                names.iter().zip(sizes).map(|(name, size)| part(&format!("{prefix}.layer.{layer}.{name}"), size));
            Ok(parts.collect::<Result<Vec<_>>>()?.try_into().expect("a part for each name"))
        };
        Ok(Self {
            backend,
            tokens: take("embeddings.word_embeddings.weight", &[shape.vocab_size, width])?,
            positions: positions.slice(0, first, None, 1),
            norm: part("embeddings.LayerNorm", &[width])?,
            layers: (0..shape.num_hidden_layers).map(layer).collect::<Result<_>>()?,
            shape,
        })
    }

    /// How many different tokens it knows, and how many of a text it can read.
    pub fn limits(&self) -> [usize; 2] {
        [&self.tokens, &self.positions].map(|table| table.size()[0] as usize)
    }

    /// The last states of `texts`, as [texts, length, width] for each run of one length.
    pub fn states(&self, texts: &[&[u32]]) -> Vec<Tensor> {
        let (mut pass, width, heads) =
            (Pass::scoring(self.backend), self.shape.hidden_size, self.shape.num_attention_heads);
        let runs = Vec::from_iter(
            texts.chunk_by(|a, b| a.len() == b.len()).map(|run| [run.len(), run[0].len()].map(|n| n as i64)),
        );
        let split = |rows: &Tensor| {
            let parts = rows.split_with_sizes(Vec::from_iter(runs.iter().map(|run| run[0] * run[1])), 0);
            Vec::from_iter(parts.iter().zip(&runs).map(|(part, run)| part.view([run[0], run[1], width])))
        };
        let epsilon = self.shape.layer_norm_eps.unwrap_or(1e-12);
        let norm =
            |rows: Tensor, [weight, bias]: &Part| rows.layer_norm([width], Some(weight), Some(bias), epsilon, true);
        let mut dense = |rows: &Tensor, [weight, bias]: &Part| pass.linear(rows, weight).g_add_(bias);

        let ids = self.backend.indices(texts.iter().flat_map(|text| text.iter().map(|&id| id as usize)));
        let places = self.backend.indices(texts.iter().flat_map(|text| 0..text.len()));
        let mut states = norm(self.tokens.index_select(0, &ids) + self.positions.index_select(0, &places), &self.norm);
        for [query, key, value, output, output_norm, up, down, down_norm] in &self.layers {
            let [queries, keys, values] = [query, key, value].map(|part| split(&dense(&states, part)));
            let attend = |(at, run): (usize, &[i64; 2])| {
                let [queries, keys, values] =
                    [&queries, &keys, &values].map(|all| all[at].view([run[0], run[1], heads, -1]).transpose(1, 2));
                Tensor::scaled_dot_product_attention(&queries, &keys, &values, None::<Tensor>, 0.0, false, None, false)
                    .transpose(1, 2)
                    .reshape([-1, width])
            };
            let attended = Tensor::cat(&Vec::from_iter(runs.iter().enumerate().map(attend)), 0);
            states = norm(dense(&attended, output).g_add_(&states), output_norm);
            let inner = dense(&states, up).gelu_("none");
            states = norm(dense(&inner, down).g_add_(&states), down_norm);
        }
        split(&states)
    }
}
