/** The first is the one that `init` writes. */
export const CONFIG_NAMES = ['sccout.yaml', 'sccout.yml'];
