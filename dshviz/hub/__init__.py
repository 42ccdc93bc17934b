"""The members of a team hub: their accounts, logins and tokens, and what each may do."""
