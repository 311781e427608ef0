//! Turns answers into what people look at. The page and the command line draw the same tables and pictures.

pub mod table;
pub mod tables;
pub mod units;
