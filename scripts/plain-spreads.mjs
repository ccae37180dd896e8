import { parse } from 'acorn';
import { simple } from 'acorn-walk';

/**
 * In Node 20, an object literal that starts with a spread and goes on gets a hidden class of its own each time. That
 * takes ten times as long, and slows all code that reads the object. Stating the default prototype first avoids it.
 */
export function withPlainSpreads(code) {
  const starts = [];
  simple(parse(code, { ecmaVersion: 'latest', sourceType: 'module' }), {
    ObjectExpression({ properties }) {
      if (properties.length > 1 && properties[0].type === 'SpreadElement') starts.push(properties[0].start);
    },
  });
  starts.sort((a, b) => a - b);
  return [0, ...starts].map((start, index) => code.slice(start, starts[index])).join('__proto__:Object.prototype,');
}
