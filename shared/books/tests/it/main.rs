mod controls;
mod office;
mod search;
mod settings;
mod sign_in;
mod totals;
