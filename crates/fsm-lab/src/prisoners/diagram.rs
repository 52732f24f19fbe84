//! `prisoners diagram`.

use fsm_draw::Diagram;

use super::protocol::{ProtocolFlags, Subject};
use crate::context::Context;
use crate::failure::{Exit, Failure, Outcome};

#[derive(Debug, clap::Args)]
pub struct Draw {
    #[command(flatten)]
    protocol: ProtocolFlags,
    /// The picture's language
    #[arg(long, default_value = "mermaid", ignore_case = true)]
    format: Format,
    /// Draw the events, inputs and outputs instead of the transition graph
    #[arg(long)]
    interface: bool,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Format {
    Dot,
    Mermaid,
    Svg,
}

impl Draw {
    pub fn run(&self, context: &Context) -> Outcome {
        let Subject { name, prison } = self.protocol.choose()?;
        let (graph, states) = prison.graph().zip(prison.diagram()).ok_or_else(|| {
            Failure::bad_input(format_args!(
                "{name} is staged, and has a plan in place of a graph; see `prisoners plan`"
            ))
        })?;
        let diagram = if self.interface {
            Diagram::interface(&graph)
        } else {
            states
        };
        let picture = match self.format {
            Format::Dot => diagram.dot(),
            Format::Mermaid => diagram.mermaid(),
            Format::Svg => diagram.svg().map_err(Failure::limit)?,
        };
        context.document("diagram", &picture)?;
        Ok(Exit::Done)
    }
}
