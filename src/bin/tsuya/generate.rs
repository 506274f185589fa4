//! `tsuya generate`: files for editors, shells and `man`, made from the definitions that the program itself uses.

use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::{Command, ValueEnum};
use clap_complete::Shell;
use clap_mangen::Man;

use crate::console::{self, Failure};

pub fn kinds() -> PossibleValuesParser {
    let own = [
        PossibleValue::new("schema").help("A JSON Schema of the scene file"),
        PossibleValue::new("man").help("A man page"),
    ];
    PossibleValuesParser::new(
        own.into_iter().chain(Shell::value_variants().iter().filter_map(Shell::to_possible_value)),
    )
}

/// One page, with a section for each subcommand.
fn man_page(command: Command, page: &mut Vec<u8>) -> std::io::Result<()> {
    let mut command = command.disable_help_subcommand(true);
    command.build();
    let whole = Man::new(command.clone());
    [Man::render_title, Man::render_name_section, Man::render_synopsis_section]
        .into_iter()
        .try_for_each(|render| render(&whole, page))?;
    for part in command.get_subcommands() {
        let (man, mut text) = (Man::new(part.clone()), Vec::new());
        [Man::render_synopsis_section, Man::render_description_section, Man::render_options_section]
            .into_iter()
            .try_for_each(|render| render(&man, &mut text))?;
        page.extend(
            format!(
                ".SH \"TSUYA {}\"\n{}",
                part.get_name().to_uppercase(),
                String::from_utf8_lossy(&text).replace("\n.SH ", "\n.SS ")
            )
            .bytes(),
        );
    }
    Ok(())
}

pub fn run(kind: &str, mut command: Command) -> Result<(), Failure> {
    let mut text = Vec::new();
    match Shell::from_str(kind, false) {
        Ok(shell) => clap_complete::generate(shell, &mut command, "tsuya", &mut text),
        Err(_) if kind == "man" => man_page(command, &mut text).expect("a vector takes any bytes"),
        Err(_) => text = tsuya::Scene::schema().into_bytes(),
    }
    console::write_to_stdout(&text)
}
