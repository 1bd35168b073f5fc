"""The only code that opens a connection. `Host.client` names each class, which is imported at first use."""
