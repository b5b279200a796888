"""The open-set recipe behind the default bundle: simulate, train the CNN, train the LSTM and RTA, export."""
