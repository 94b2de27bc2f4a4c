//! The core of the contract.
