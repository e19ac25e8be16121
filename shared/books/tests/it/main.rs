mod office;
mod search;
mod totals;
