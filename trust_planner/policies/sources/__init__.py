"""Each kind of policy file, read into the one `Policy` that clustering and selection know."""
