use crate::{
    cli::{GraphFormat, log},
    diagnostic::{Error, Exit, Result},
    lint,
    load::{self, Context},
    render::graph::{self, Picture},
    resolve::order::Order,
    write,
};

pub fn run(context: &Context, format: GraphFormat) -> Result<Exit> {
    let loaded = load::estates(context, &[])?;
    let exit = super::check_model(&loaded);
    if exit != Exit::Done {
        return Ok(exit);
    }
    let [estate] = &loaded.estates[..] else {
        let configs: Vec<String> = loaded
            .estates
            .iter()
            .map(|estate| format!("`{}`", estate.config.file))
            .collect();
        return Err(Error::SeveralEstates {
            configs: configs.join(", "),
        });
    };
    let order = Order::of(estate);
    if log::findings(&lint::sorted(lint::cycles(estate, &order))) {
        return Ok(Exit::Findings);
    }
    write::stdout(&match format {
        GraphFormat::Text => graph::text(estate, &order),
        GraphFormat::Json => graph::json(estate, &order),
        GraphFormat::Dot => graph::dot::draw(&Picture::of(estate)),
        GraphFormat::Mermaid => graph::mermaid::draw(&Picture::of(estate)),
    })?;
    Ok(Exit::Done)
}
