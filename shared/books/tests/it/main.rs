mod office;
mod search;
mod settings;
mod totals;
