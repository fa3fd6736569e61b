//! What a user asks for. Each job takes a request and a [`Repo`](crate::repo::Repo), and returns an answer that serialises.

pub mod audit;
pub mod authoring;
pub mod check;
pub mod context;
pub mod contracts;
pub mod diff;
pub mod explain;
pub mod export;
pub mod hook;
pub mod init;
pub mod list;
pub mod route;
pub mod select;
pub mod task;

#[cfg(test)]
mod tests;
