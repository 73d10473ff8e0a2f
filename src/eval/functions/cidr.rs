//! Functions of address ranges.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::IpNet;

use super::Args;
use crate::eval::{Answer, Value};

/// A range as numbers, whichever its family.
#[derive(Clone, Copy)]
struct Prefix {
    first: u128,
    /// The bits of an address, and how many of them the range leaves free.
    bits: u32,
    free: u32,
}

impl Prefix {
    fn of(args: &Args<'_>) -> Answer<Self> {
        let text = args.text(0)?;
        let is_allowed = |c: char| c.is_ascii_hexdigit() || ".:/".contains(c);
        let Some((address, length)) = text
            .split_once('/')
            .filter(|_| text.chars().all(is_allowed))
        else {
            return Err(args.refuse("is given a string that is no address range"));
        };
        // The standard library refuses leading zeros, which the tools do not agree on.
        let address = address
            .parse::<IpAddr>()
            .ok()
            .filter(|_| !text.contains(':') || !text.contains('.'));
        let length = length
            .parse::<u8>()
            .ok()
            .filter(|read| read.to_string() == length);
        let range = address
            .zip(length)
            .and_then(|(address, length)| IpNet::new(address, length).ok());
        let range = range.filter(|range| range.prefix_len() > 0 || range.addr().is_ipv4());
        let range = range.ok_or_else(|| args.unsure())?;
        Ok(Self {
            first: match range.network() {
                IpAddr::V4(address) => address.to_bits().into(),
                IpAddr::V6(address) => address.to_bits(),
            },
            bits: range.max_prefix_len().into(),
            free: (range.max_prefix_len() - range.prefix_len()).into(),
        })
    }

    fn size(self) -> u128 {
        1 << self.free
    }

    /// The first range inside this one that is longer by the argument at `at`.
    fn extended(self, args: &Args<'_>, at: usize) -> Answer<Self> {
        // Older versions refuse more than 32 bits at once.
        let more = u32::try_from(args.count(at)?)
            .ok()
            .filter(|more| *more <= 32);
        let free = self.free.checked_sub(more.ok_or_else(|| args.unsure())?);
        let free = free.ok_or_else(|| args.refuse("has too few bits left"))?;
        Ok(Self { free, ..self })
    }

    fn address(self, offset: u128, args: &Args<'_>) -> Answer<String> {
        let address = self.first + offset;
        match u32::try_from(address) {
            Ok(address) if self.bits == 32 => Ok(Ipv4Addr::from_bits(address).to_string()),
            // Go prints the lowest IPv6 addresses as IPv4 ones.
            _ if address >> 48 == 0 => Err(args.unsure()),
            _ => Ok(Ipv6Addr::from_bits(address).to_string()),
        }
    }

    fn shown(self, offset: u128, args: &Args<'_>) -> Answer<String> {
        Ok(format!(
            "{}/{}",
            self.address(offset, args)?,
            self.bits - self.free
        ))
    }
}

pub fn host(args: &Args<'_>) -> Answer {
    let (range, number) = (Prefix::of(args)?, args.whole(1)?);
    let distance = u128::from(number.unsigned_abs());
    let offset = if number < 0 {
        range.size().checked_sub(distance)
    } else {
        Some(distance)
    };
    let offset = offset.filter(|offset| *offset < range.size());
    let offset = offset.ok_or_else(|| args.refuse("is given a number outside its range"))?;
    range.address(offset, args).map(Value::from)
}

pub fn netmask(args: &Args<'_>) -> Answer {
    let range = Some(Prefix::of(args)?).filter(|range| range.bits == 32);
    let free = range.ok_or_else(|| args.unsure())?.free;
    Ok(Ipv4Addr::from_bits(u32::MAX.unbounded_shl(free))
        .to_string()
        .into())
}

pub fn subnet(args: &Args<'_>) -> Answer {
    let range = Prefix::of(args)?;
    let (subnet, number) = (range.extended(args, 1)?, args.count(2)? as u128);
    if number >= range.size() / subnet.size() {
        return Err(args.refuse("is given a number outside its range"));
    }
    subnet.shown(number * subnet.size(), args).map(Value::from)
}

pub fn subnets(args: &Args<'_>) -> Answer {
    let (range, mut used, mut subnets) = (Prefix::of(args)?, 0_u128, Vec::new());
    for at in 1..args.len() {
        let subnet = range.extended(args, at)?;
        let offset = used.next_multiple_of(subnet.size());
        used = offset + subnet.size();
        // Terraform finds the first one by stepping back from the range, which can wrap around.
        if subnet.free == range.free || used > range.size() || range.first == 0 {
            return Err(args.unsure());
        }
        subnets.push(subnet.shown(offset, args)?);
    }
    Ok(Value::strings(subnets))
}
