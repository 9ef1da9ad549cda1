"""Register Somna with agents' hosts, by editing their settings as little as possible."""
