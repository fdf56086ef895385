SELECT same('every row arrives once', 'TABLE receiver.documents', 'TABLE sender.documents');
SELECT same('a new salt finds what the first round missed', 'SELECT sent > 0 FROM rounds WHERE salt = 2', 'SELECT true');
