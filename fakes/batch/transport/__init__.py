"""How clients reach a world: one port, with TLS, gRPC and REST."""
