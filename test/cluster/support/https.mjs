import { request } from 'node:https';
import { text } from 'node:stream/consumers';

/** One HTTPS exchange: `{ status, headers, text }`, with a list of values for each header. */
export async function exchange(url, options, body) {
  const response = await new Promise((resolve, reject) => request(url, options, resolve).on('error', reject).end(body));
  return { status: response.statusCode, headers: response.headersDistinct, text: await text(response) };
}
