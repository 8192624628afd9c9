"""A ccTalk coin acceptor and note validator, on one serial port."""
