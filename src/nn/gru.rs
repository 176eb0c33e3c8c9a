//! A GRU layer: our kernel on the CPU, and cuDNN through libtorch's packed sequences on a GPU.

use anyhow::Result;
use tch::{Kind, Tensor};

use super::{Backend, Builder, Pass, Reading, init};
use crate::kernel::{floats, gru, new_tensor};
use crate::system::random::Rng;
use crate::text::Ragged;

/// cuDNN refuses longer sequences.
const MOST_STEPS: usize = 65_535;

pub struct Gru {
    /// libtorch's `w_ih`, `w_hh`, `b_ih` and `b_hh`. Each holds the rows of the gates r, z and n, in that order.
    weights: [Tensor; 4],
    hidden: usize,
}

impl Gru {
    /// With `memory`, the layer is initialised to average its inputs, and the biases of its update gates are evenly
    /// spaced over that range.
    pub fn new(
        builder: &mut Builder,
        name: &str,
        inputs: usize,
        hidden: usize,
        memory: Option<[f64; 2]>,
    ) -> Result<Self> {
        let (bound, size) = ((hidden as f64).sqrt().recip(), hidden as i64);
        let w_ih = |rng: &mut Rng| {
            match memory {
                // Random gates would weigh each word differently in each unit, which blurs the average.
                Some(_) => Tensor::cat(&[init::zeros(&[2 * hidden, inputs]), init::orthogonal(rng, hidden, inputs)], 0),
                None => init::uniform(rng, &[3 * hidden, inputs], bound),
            }
        };
        let w_hh = |rng: &mut Rng| {
            let gain = if memory.is_some() { 0.1 } else { 1.0 };
            Tensor::cat(&[(); 3].map(|()| init::orthogonal(rng, hidden, hidden)), 0) * gain
        };
        let b_ih = |_: &mut Rng| {
            let bias = init::zeros(&[3 * hidden]);
            if let Some([shortest, longest]) = memory {
                bias.narrow(0, size, size).copy_(&Tensor::linspace(shortest, longest, size, tch::kind::FLOAT_CPU));
            }
            bias
        };
        Self::starting_from(builder, name, inputs, hidden, w_ih, w_hh, b_ih)
    }

    /// The last three arguments draw those weights, if `builder` has none stored.
    pub fn starting_from(
        builder: &mut Builder,
        name: &str,
        inputs: usize,
        hidden: usize,
        w_ih: impl FnOnce(&mut Rng) -> Tensor,
        w_hh: impl FnOnce(&mut Rng) -> Tensor,
        b_ih: impl FnOnce(&mut Rng) -> Tensor,
    ) -> Result<Self> {
        let w_ih = builder.dense(&format!("{name}.w_ih"), &[3 * hidden, inputs], w_ih)?;
        let w_hh = builder.dense(&format!("{name}.w_hh"), &[3 * hidden, hidden], w_hh)?;
        let b_ih = builder.dense(&format!("{name}.b_ih"), &[3 * hidden], b_ih)?;
        let b_hh = builder.dense(&format!("{name}.b_hh"), &[3 * hidden], |_| init::zeros(&[3 * hidden]))?;
        Ok(Self { weights: [w_ih, w_hh, b_ih, b_hh], hidden })
    }

    /// Runs the GRU over `sequences`, which list rows of `inputs`. Returns [sequences, hidden] or [positions, hidden],
    /// depending on `reading`.
    pub fn read(&self, pass: &mut Pass, inputs: &Tensor, sequences: &Ragged, reading: Reading) -> Tensor {
        let Backend::Kernels(isa) = pass.backend else {
            return self.in_libtorch(pass, inputs, sequences, reading, MOST_STEPS);
        };
        let [w_ih, w_hh, b_ih, b_hh] = &self.weights;
        let inputs = [inputs, w_ih, w_hh, b_ih, b_hh].map(Tensor::contiguous);
        let rows = if reading == Reading::Last { sequences.len() } else { sequences.values().len() };
        let kernel = gru::Gru { isa, inputs: inputs.each_ref().map(floats), sequences, reading };
        let mut saved = None;
        let states = new_tensor(&[rows, self.hidden], |states| saved = kernel.forward(states, pass.is_training()));
        let Some(saved) = saved else { return states };
        let sequences = sequences.clone();
        pass.record(states, inputs, move |inputs, d_states, gradients| {
            gru::Gru { isa, inputs, sequences: &sequences, reading }.backward(saved, d_states, gradients)
        })
    }

    /// Runs at most `most_steps` time steps in one call, and starts each call from the states that the last one left.
    fn in_libtorch(
        &self,
        pass: &Pass,
        inputs: &Tensor,
        sequences: &Ragged,
        reading: Reading,
        most_steps: usize,
    ) -> Tensor {
        let (backend, order) = (pass.backend, sequences.by_length());
        let widths = sequences.widths(&order);
        // The packed order: by time, then longest sequence first.
        let mut positions = Vec::with_capacity(sequences.values().len());
        for (time, &width) in widths.iter().enumerate() {
            let spans = order[..width].iter().map(|&row| sequences.span(row));
            positions.extend(
                spans.map(|span| if reading == Reading::Backward { span.end - 1 - time } else { span.start + time }),
            );
        }
        let packed =
            inputs.index_select(0, &backend.indices(positions.iter().map(|&at| sequences.values()[at] as usize)));
        let packed = backend.operand(&packed);
        let widths = Vec::from_iter(widths.iter().map(|&width| width as i64));
        // [1, sequences, hidden]: the latest state of each sequence, longest first.
        let mut last = Tensor::zeros([1, order.len() as i64, self.hidden as i64], (packed.kind(), backend.device()));
        // cuDNN wants the weights end to end in one block, and warns at every call otherwise.
        let block = backend.operand(&Tensor::cat(&self.weights.each_ref().map(|weight| weight.view(-1)), 0));
        let parts = block.split_with_sizes(self.weights.each_ref().map(|weight| weight.numel() as i64), 0);
        let weights = Vec::from_iter(parts.iter().zip(&self.weights).map(|(part, weight)| part.view_as(weight)));
        let (mut all, mut first_row) = (Vec::new(), 0);
        for widths in widths.chunks(most_steps) {
            let (running, rows) = (widths[0], widths.iter().sum::<i64>());
            let (steps, widths) = (packed.narrow(0, first_row, rows), Tensor::from_slice(widths));
            let (start, ended) = (last.narrow(1, 0, running), last.narrow(1, running, order.len() as i64 - running));
            let (states, end) =
                Tensor::gru_data(&steps, &widths, &start, &weights, true, 1, 0.0, pass.is_training(), false);
            all.push(states);
            last = Tensor::cat(&[end, ended], 1);
            first_row += rows;
        }
        let (states, places) = match reading {
            Reading::Last => (last.squeeze_dim(0), order),
            _ if all.len() == 1 => (all.remove(0), positions),
            _ => (Tensor::cat(&all, 0), positions),
        };
        let mut rows = vec![0; places.len()];
        places.iter().enumerate().for_each(|(row, &place)| rows[place] = row);
        states.index_select(0, &backend.indices(rows)).to_kind(Kind::Float)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::Isa;
    use crate::system::random::rng;

    const TOKENS: u32 = 11;

    fn sequences(lengths: &[usize]) -> Ragged {
        lengths.iter().map(|&length| (0..length as u32).map(move |at| (at * 7 + length as u32) % TOKENS)).collect()
    }

    fn small_gru(backend: Backend) -> (Gru, crate::nn::Weights) {
        let mut builder =
            Builder::fresh(backend, 1, init::gaussian(&mut rng(1, "table", 0), &[TOKENS as usize, 3], 1.0));
        let gru = Gru::new(&mut builder, "gru", 3, 4, None).unwrap();
        (gru, builder.finish(TOKENS as usize, 3).unwrap())
    }

    #[test]
    fn splitting_the_steps_between_calls_changes_no_state_or_gradient() {
        let ((gru, weights), sequences) = (small_gru(Backend::REFERENCE), sequences(&[4, 9, 1, 6, 3, 9]));
        for reading in [Reading::Last, Reading::Forward, Reading::Backward] {
            let results = |most_steps| {
                let mut pass = Pass::training(&weights, rng(1, "dropout", 0));
                let words = pass.embed(&weights.embedding, (0..TOKENS).collect(), 0.0);
                let states = gru.in_libtorch(&pass, &words, &sequences, reading, most_steps);
                let factors = init::gaussian(&mut rng(1, "loss", 0), &[states.numel()], 1.0);
                let gradients = pass.backward(&(states.view(-1) * factors).sum(Kind::Float));
                Vec::from_iter([states.detach(), gradients.rows].into_iter().chain(gradients.dense))
            };
            let expected = results(MOST_STEPS);
            for most_steps in [1, 3, 4, 8, 9] {
                for (found, expected) in results(most_steps).iter().zip(&expected) {
                    assert!(found.allclose(expected, 1e-4, 1e-5, false), "{reading:?} in calls of {most_steps} steps");
                }
            }
        }
    }

    #[test]
    fn a_sequence_too_long_for_cudnn_gets_the_states_of_the_kernel() {
        let sequences = sequences(&[5, MOST_STEPS + 2]);
        let [found, expected] = [Backend::REFERENCE, Backend::Kernels(Isa::best())].map(|backend| {
            let (gru, weights) = small_gru(backend);
            gru.read(&mut Pass::scoring(backend), &weights.embedding, &sequences, Reading::Forward)
        });
        assert!(found.allclose(&expected, 1e-4, 1e-5, false));
    }
}
