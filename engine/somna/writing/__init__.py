"""Operations that change memories. Each is all or nothing."""
