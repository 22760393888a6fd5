mdaccept::harness!();
