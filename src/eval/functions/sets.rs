//! Functions of sets.

use foldhash::HashSet;

use super::Args;
use crate::eval::{Answer, Failure, SequenceKind, Type, Value, convert, set};

/// The arguments as sets of one type, and the type of their elements.
fn operands(args: &Args<'_>) -> Answer<(Type, Vec<Vec<Value>>)> {
    let sets = (0..args.len()).map(|at| args.collection(at, Type::Set));
    let sets = sets.collect::<Answer<Vec<_>>>()?;
    // An empty set that has no type of its own has no say.
    let is_blank = |set: &Value| set.size() == 1 && Type::of(set) == Type::Set(Type::Any.into());
    let typed: Vec<Value> = sets.iter().filter(|set| !is_blank(set)).cloned().collect();
    let (common, _) = convert::unified(if typed.is_empty() { &sets } else { &typed }, args.budget)?;
    let Type::Set(element) = &common else {
        return Err(args.unsure());
    };
    let items = |set: &Value| Ok(set.convert(&common, args.budget)?.as_sequence()?.to_vec());
    let sets = sets.iter().map(items).collect::<Answer<_>>();
    Ok(((**element).clone(), sets.map_err(Failure::uncertain)?))
}

pub fn union(args: &Args<'_>) -> Answer {
    let (element, sets) = operands(args)?;
    set::of(element, sets.concat())
}

pub fn intersection(args: &Args<'_>) -> Answer {
    filter_first(args, true)
}

pub fn subtract(args: &Args<'_>) -> Answer {
    filter_first(args, false)
}

/// The elements of the first set that are, or are not, in each of the others.
fn filter_first(args: &Args<'_>, is_in_others: bool) -> Answer {
    let (element, mut sets) = operands(args)?;
    let mut first = sets.remove(0);
    for other in sets {
        // Values of one type are equal if their JSON is.
        let other: HashSet<_> = other.iter().map(|item| item.to_json().ok()).collect();
        first.retain(|item| other.contains(&item.to_json().ok()) == is_in_others);
    }
    set::of(element, first)
}

pub fn product(args: &Args<'_>) -> Answer {
    let (mut rows, mut types, mut has_set) = (vec![Vec::new()], Vec::new(), false);
    for at in 0..args.len() {
        has_set |= args[at].as_sequence()?.is_set();
        let list = args.collection(at, Type::List)?;
        let items = list.known()?.as_sequence()?;
        types.extend(items.element().cloned());
        args.budget.spend(
            rows.len()
                .saturating_mul(items.len())
                .saturating_mul(at + 2),
        )?;
        args.budget.check_size(rows.len() * items.len())?;
        let extend = |row: &Vec<Value>| {
            items
                .iter()
                .map(|item| [row, std::slice::from_ref(item)].concat())
                .collect::<Vec<_>>()
        };
        rows = rows.iter().flat_map(extend).collect();
    }
    let element = Type::Tuple(types.into()).kept();
    let rows: Vec<Value> = rows.into_iter().map(Value::tuple).collect();
    if has_set {
        args.budget.spend(rows.iter().map(Value::size).sum())?;
        set::of(element, rows)
    } else {
        Ok(Value::sequence(SequenceKind::List(element), rows))
    }
}
