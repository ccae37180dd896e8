import { placeOf } from '../../../core/manifest.js';
import { listed } from '../../../core/phrases.js';
import { supportedModes } from '../../../simulate/olm/csv.js';
import type { Rule } from '../../rule.js';

export const installMode: Rule<'input/install-mode'> = {
  id: 'input/install-mode',
  level: 'warning',
  summary: 'The bundle does not support the install mode that was asked for.',
  hidesRights: true,
  *check({ expanded: { bundle, settings }, scenario: { mode } }) {
    const { groupFault, subscription, namespace } = settings;
    if (groupFault && subscription) {
      const title = `OLM would install nothing in the namespace ${namespace}`;
      yield {
        severity: 'error',
        title,
        ...groupFault,
        subject: 'OperatorGroup',
        place: placeOf(subscription, ['metadata', 'namespace']),
      };
    }
    const supported = bundle ? supportedModes(bundle.csv.object) : [];
    if (!bundle || !mode || supported.includes(mode)) return;
    const isOfGroup = settings.watched !== undefined;
    const choose = isOfGroup
      ? `set ${subscription ? "the OperatorGroup's targetNamespaces" : 'watchNamespace'} for a mode that it supports`
      : 'leave out --install-mode to judge the modes that it supports';
    yield {
      ...(isOfGroup && { severity: 'error' }),
      title: `OLM would not install the bundle in the mode ${mode}`,
      label: `the CSV supports ${listed(supported) || 'no mode'}; it was judged as if it supported ${mode}`,
      help: supported.length > 0 ? choose : 'mark a mode as supported under spec.installModes',
      subject: 'installModes',
      place: placeOf(bundle.csv, ['spec', 'installModes']),
    };
  },
};
