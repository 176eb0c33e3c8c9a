//! `incong completions`

use anyhow::Result;
use clap::CommandFactory;

/// Print the script that completes incong's commands and options in a shell
#[derive(clap::Args)]
#[command(after_help = "Examples:
  source <(incong completions bash)
  incong completions fish > ~/.config/fish/completions/incong.fish")]
pub struct Arguments {
    shell: clap_complete::Shell,
}

impl Arguments {
    pub fn run(self) -> Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut super::Arguments::command(), "incong", &mut script);
        super::print(&String::from_utf8(script)?)
    }
}
