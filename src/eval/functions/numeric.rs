//! Functions of numbers.

use super::Args;
use crate::eval::{Answer, Failure, Number, SequenceKind, Type, Value};

fn numbers(values: &[Value]) -> Answer<Vec<Number>> {
    values.iter().map(Value::to_number).collect()
}

pub fn abs(args: &Args<'_>) -> Answer {
    let number = args[0].to_number()?;
    Ok(if number < Number::ZERO {
        number.negate()?
    } else {
        number
    }
    .into())
}

pub fn floor(args: &Args<'_>) -> Answer {
    args[0].to_number()?.floor().map(Value::from)
}

pub fn ceil(args: &Args<'_>) -> Answer {
    let number = args[0].to_number()?;
    let floor = number.floor()?;
    Ok(if floor == number {
        floor
    } else {
        floor.add(1_i64.into())?
    }
    .into())
}

pub fn signum(args: &Args<'_>) -> Answer {
    Ok(Number::from(args.whole(0)?.signum()).into())
}

pub fn max(args: &Args<'_>) -> Answer {
    Ok(numbers(args)?
        .into_iter()
        .max()
        .ok_or_else(|| args.unsure())?
        .into())
}

pub fn min(args: &Args<'_>) -> Answer {
    Ok(numbers(args)?
        .into_iter()
        .min()
        .ok_or_else(|| args.unsure())?
        .into())
}

pub fn sum(args: &Args<'_>) -> Answer {
    let items = args[0].as_sequence()?;
    // Terraform converts these, and Terragrunt refuses some.
    if items.iter().any(|item| matches!(item, Value::String(_))) {
        return Err(args.unsure());
    }
    let numbers = numbers(items).map_err(Failure::uncertain)?;
    if numbers.is_empty() {
        return Err(args.refuse("is given an empty list"));
    }
    numbers
        .into_iter()
        .try_fold(Number::ZERO, Number::add)
        .map(Value::from)
}

/// Terraform works it out in floating point, which is exact only for small whole numbers.
pub fn pow(args: &Args<'_>) -> Answer {
    let (base, exponent) = (args.whole(0)?, args.whole(1)?);
    let power = u32::try_from(exponent)
        .ok()
        .and_then(|exponent| base.checked_pow(exponent));
    let power = power.filter(|power| power.unsigned_abs() < 1 << 40);
    Ok(Number::from(power.ok_or_else(|| args.unsure())?).into())
}

pub fn parseint(args: &Args<'_>) -> Answer {
    let Value::String(digits) = &args[0] else {
        return Err(args[0].is_not("a string"));
    };
    let base = u32::try_from(args.whole(1)?)
        .ok()
        .filter(|base| (2..=36).contains(base));
    let base = base.ok_or_else(|| args.unsure())?;
    match i64::from_str_radix(digits, base) {
        Ok(whole) => Ok(Number::from(whole).into()),
        Err(_)
            if digits
                .chars()
                .all(|c| c.is_digit(base) || "+-_".contains(c)) =>
        {
            Err(args.unsure())
        }
        Err(_) => Err(args.refuse("is given a string that is no whole number")),
    }
}

pub fn range(args: &Args<'_>) -> Answer {
    /// Terraform refuses a longer one.
    const LONGEST: usize = 1024;
    let numbers = numbers(args)?;
    let (mut next, end) = match numbers[..] {
        [start, end, ..] => (start, end),
        _ => (Number::ZERO, numbers[0]),
    };
    let step = numbers
        .get(2)
        .copied()
        .unwrap_or(if end < next { -1_i64 } else { 1 }.into());
    let goes_on = Number::ZERO.cmp(&step);
    if goes_on.is_eq() || next.cmp(&end) == goes_on.reverse() {
        return Err(args.unsure());
    }
    let mut items = Vec::new();
    while next.cmp(&end) == goes_on {
        args.budget.spend(1)?;
        if items.len() == LONGEST {
            return Err(args.refuse(&format!("would give more than {LONGEST} numbers")));
        }
        items.push(next.into());
        next = next.add(step)?;
    }
    Ok(Value::sequence(SequenceKind::List(Type::Number), items))
}
