"""Rules and what the site says in; alerts out. Time is passed in, as Unix seconds."""
