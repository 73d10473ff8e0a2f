//! Files as people save them, hard limits, and writes that lose nothing.

#[path = "../common/mod.rs"]
mod common;

mod doubtful;
mod encodings;
mod escaping;
mod fuzz;
mod generator;
mod limits;
mod ordinary;
#[cfg(unix)]
mod paths;
mod samples;
mod scanner;
mod secrets;
mod terraform;
#[cfg(unix)]
mod writes;
