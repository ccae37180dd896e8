export const SQLITE = {
  message: 'it is a SQLite index, and only file-based catalogues are read',
  help: 'convert it with "opm render INDEX > catalog.json", and give that file as a path',
};
