//! The C ABI: thin wrappers over the modules beside this one.

mod atomic;
pub mod collective;
pub mod foreign;
mod io;
mod irregular;
mod life;
pub mod locality;
mod nonblocking;
mod runs;
mod semaphore;
mod standard;
mod tick;
