//! Set-up, the service, upgrades and the ways to install.
