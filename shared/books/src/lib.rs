//! Search, totals and the month-end pack.
