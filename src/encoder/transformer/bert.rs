//! The encoder of BERT (Devlin et al. 2019), RoBERTa and DistilBERT, on texts that lie end to end with no padding.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use tch::{Kind, Tensor};

use crate::kernel::transformer::Layer;
use crate::kernel::{floats, floats_mut};
use crate::nn::{Backend, Builder, EMBEDDING, Pass};
use crate::text::Ragged;

/// What `config.json` says.
#[derive(Clone, Deserialize)]
pub struct Shape {
    model_type: String,
    #[serde(alias = "dim")]
    pub hidden_size: usize,
    #[serde(alias = "n_layers")]
    num_hidden_layers: usize,
    #[serde(alias = "n_heads")]
    num_attention_heads: usize,
    #[serde(alias = "hidden_dim")]
    intermediate_size: usize,
    #[serde(alias = "activation")]
    hidden_act: String,
    pub vocab_size: usize,
    max_position_embeddings: usize,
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
    shape: Shape,
    positions: Tensor,
    norm: Part,
    layers: Vec<[Part; 8]>,
    /// The layers as they were when they first scored on the CPU. Any training comes before that.
    packed: OnceCell<Vec<Layer>>,
}

impl Shape {
    /// The prefix and the names of a layer's weights, and the position of the first token.
    fn family(&self) -> Result<(&'static str, [&'static str; 8], usize)> {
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

    /// How many tokens of a text it can read.
    pub fn positions(&self) -> usize {
        self.max_position_embeddings - self.first_position()
    }

    fn first_position(&self) -> usize {
        self.family().map_or(0, |family| family.2)
    }
}

const POSITIONS: &str = "embeddings.position_embeddings.weight";

/// A checkpoint's weights as [`Bert::new`] names them, with the embedding of the first segment added to the positions.
pub fn plain(checkpoint: Vec<(String, Tensor)>) -> Result<BTreeMap<String, Tensor>> {
    // A checkpoint with a head puts a prefix before the encoder's names, and an old one has other words for a norm's.
    let plain = |(name, weight): (String, Tensor)| {
        let name =
            ["bert.", "roberta.", "distilbert."].iter().fold(&*name, |name, prefix| name.trim_start_matches(prefix));
        let name = name.replace("embeddings.word_embeddings.weight", EMBEDDING);
        (name.replace(".gamma", ".weight").replace(".beta", ".bias"), weight.to_kind(Kind::Float))
    };
    let mut weights = BTreeMap::from_iter(checkpoint.into_iter().map(plain));
    ensure!(weights.contains_key(EMBEDDING), "it has no weight embeddings.word_embeddings.weight");
    let segments = weights.remove("embeddings.token_type_embeddings.weight");
    if let (Some(segments), Some(positions)) = (segments, weights.get_mut(POSITIONS)) {
        *positions = positions.f_add(&segments.f_get(0)?)?;
    }
    Ok(weights)
}

impl Bert {
    /// The tokens' table is the builder's embedding.
    pub fn new(shape: &Shape, builder: &mut Builder) -> Result<Self> {
        let ((prefix, names, _), width, inner) = (shape.family()?, shape.hidden_size, shape.intermediate_size);
        let positions = builder.pretrained(POSITIONS, &[shape.max_position_embeddings, width])?;
        let mut part = |name: &str, size: &[usize]| -> Result<Part> {
            let weight = builder.pretrained(&format!("{name}.weight"), size)?;
            Ok([weight, builder.pretrained(&format!("{name}.bias"), &size[..1])?])
        };
        let norm = part("embeddings.LayerNorm", &[width])?;
        let layer = |layer: usize| {
            let square = &[width, width][..];
            let sizes = [square, square, square, square, &[width], &[inner, width], &[width, inner], &[width]];
            let parts =
                names.iter().zip(sizes).map(|(name, size)| part(&format!("{prefix}.layer.{layer}.{name}"), size));
            Ok(parts.collect::<Result<Vec<_>>>()?.try_into().expect("a part for each name"))
        };
        let layers = (0..shape.num_hidden_layers).map(layer).collect::<Result<_>>()?;
        Ok(Self { shape: shape.clone(), positions, norm, layers, packed: OnceCell::new() })
    }

    /// The states [tokens, width] before the first layer and after each, from the vectors of the tokens of `texts`.
    /// It is quickest where texts of one length lie together.
    pub fn states(&self, pass: &mut Pass, tokens: Tensor, texts: &Ragged) -> Vec<Tensor> {
        let [width, heads] = [self.shape.hidden_size, self.shape.num_attention_heads].map(|size| size as i64);
        let lengths = Vec::from_iter(texts.rows().map(|text| text.len() as i64));
        let runs = Vec::from_iter(lengths.chunk_by(|a, b| a == b).map(|run| [run.len() as i64, run[0]]));
        // [texts, heads, length, width of a head] for each run.
        let split = |rows: Tensor| {
            let parts = rows.split_with_sizes(Vec::from_iter(runs.iter().map(|run| run[0] * run[1])), 0);
            Vec::from_iter(
                parts.iter().zip(&runs).map(|(part, run)| part.view([run[0], run[1], heads, -1]).transpose(1, 2)),
            )
        };
        let epsilon = self.shape.layer_norm_eps.unwrap_or(1e-12);
        let norm = |pass: &mut Pass, rows: Tensor, [weight, bias]: &Part| {
            pass.cut(rows.layer_norm([width], Some(weight), Some(bias), epsilon, true))
        };
        let dense = |pass: &mut Pass, rows: &Tensor, [weight, bias]: &Part| pass.linear(rows, weight) + bias;

        let (first, backend) = (self.shape.first_position(), pass.backend);
        let places = pass.backend.indices(texts.rows().flat_map(|text| first..first + text.len()));
        let mut all = vec![norm(pass, tokens + self.positions.index_select(0, &places), &self.norm)];
        if let (Backend::Kernels(isa), false) = (pass.backend, pass.is_training()) {
            let pack = |parts: &[Part; 8]| {
                Layer::new(
                    isa,
                    parts.each_ref().map(|part| part.each_ref().map(floats)),
                    heads as usize,
                    epsilon as f32,
                )
            };
            let lengths = Vec::from_iter(texts.rows().map(<[u32]>::len));
            for layer in self.packed.get_or_init(|| self.layers.iter().map(pack).collect()) {
                let mut states = all[0].empty_like();
                layer.forward(floats(&all[all.len() - 1]), &lengths, floats_mut(&mut states));
                all.push(states);
            }
            return all;
        }
        for [query, key, value, output, output_norm, up, down, down_norm] in &self.layers {
            let states = &all[all.len() - 1];
            let [queries, keys, values] =
                [query, key, value].map(|part| split(backend.operand(&dense(pass, states, part))));
            let attend = |at: usize| {
                let [queries, keys, values] = [&queries[at], &keys[at], &values[at]];
                Tensor::scaled_dot_product_attention(queries, keys, values, None::<&Tensor>, 0.0, false, None, false)
                    .transpose(1, 2)
                    .reshape([-1, width])
            };
            let attended = Tensor::cat(&Vec::from_iter((0..runs.len()).map(attend)), 0);
            let sum = dense(pass, &attended, output) + states;
            let states = norm(pass, sum, output_norm);
            let inner = dense(pass, &states, up).gelu("none");
            let sum = dense(pass, &inner, down) + states;
            all.push(norm(pass, sum, down_norm));
        }
        all
    }
}
