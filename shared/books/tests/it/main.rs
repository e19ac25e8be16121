mod controls;
mod office;
mod search;
mod settings;
mod totals;
