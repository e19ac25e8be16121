mod office;
mod pack;
mod search;
mod totals;
