// @peculiar/x509 throws on import without this polyfill.
import 'reflect-metadata';
import { createPrivateKey, KeyObject, webcrypto } from 'node:crypto';
import { isIP } from 'node:net';
import * as x509 from '@peculiar/x509';

/** Both in PEM. */
export interface Credential {
  cert: string;
  key: string;
}

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
/** In milliseconds: the API server's clock may be behind this one. */
const CLOCK_SKEW = 3_600_000;

const newKeys = (): Promise<webcrypto.CryptoKeyPair> =>
  webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);

function credentialOf(certificate: x509.X509Certificate, key: webcrypto.CryptoKey): Credential {
  const pem = KeyObject.from(key).export({ type: 'pkcs8', format: 'pem' });
  return { cert: `${certificate.toString('pem')}\n`, key: String(pem) };
}

export const expiryOf = ({ cert }: Credential): number => new x509.X509Certificate(cert).notAfter.getTime();

export async function newAuthority(lifetime: number): Promise<Credential> {
  const [keys, now] = [await newKeys(), Date.now()];
  const certificate = await x509.X509CertificateGenerator.createSelfSigned({
    name: `CN=sccout authority ${now}`,
    notBefore: new Date(now - CLOCK_SKEW),
    notAfter: new Date(now + lifetime),
    signingAlgorithm: ALGORITHM,
    keys,
    extensions: [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
      await x509.SubjectKeyIdentifierExtension.create(keys.publicKey),
    ],
  });
  return credentialOf(certificate, keys.privateKey);
}

/** A server's certificate that lasts as long as its authority. */
export async function issue(authority: Credential, host: string): Promise<Credential> {
  const [keys, issuer] = [await newKeys(), new x509.X509Certificate(authority.cert)];
  const secret = createPrivateKey(authority.key).export({ type: 'pkcs8', format: 'der' });
  const certificate = await x509.X509CertificateGenerator.create({
    subject: 'CN=sccout',
    issuer: issuer.subject,
    notBefore: issuer.notBefore,
    notAfter: issuer.notAfter,
    signingAlgorithm: ALGORITHM,
    publicKey: keys.publicKey,
    signingKey: await webcrypto.subtle.importKey('pkcs8', secret, ALGORITHM, false, ['sign']),
    extensions: [
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
      new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
      new x509.SubjectAlternativeNameExtension([{ type: isIP(host) ? 'ip' : 'dns', value: host }]),
      await x509.AuthorityKeyIdentifierExtension.create(issuer.publicKey),
    ],
  });
  return credentialOf(certificate, keys.privateKey);
}
