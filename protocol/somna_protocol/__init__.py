"""What programs speak to Somna. Servers and hooks belong here."""
