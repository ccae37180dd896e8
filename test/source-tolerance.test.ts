import { describe, expect, it } from 'vitest';
import { install, operator, sourceFindings } from './support/go.js';

const IMPORTS = `import (
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	authv1 "k8s.io/api/authorization/v1"
)`;
const HELPERS = `func (r *Reconciler) remove(o client.Object) error { return r.Delete(ctx, o) }
func (r *Reconciler) tidy() error { return r.remove(&corev1.Secret{}) }
func (r *Reconciler) may() bool {
	review := &authv1.SelfSubjectAccessReview{}
	r.Create(ctx, review)
	return review.Status.Allowed
}
func (r *Reconciler) serves(api string) (bool, error) {
	list, err := r.typed.Discovery().ServerResourcesForGroupVersion(api)
	return len(list.APIResources) > 0, err
}`;

function findings(body: string) {
  const files = operator(body, { more: HELPERS });
  files['cmd/reconcile.go'] = files['cmd/reconcile.go'].replace('package main', `package main\n${IMPORTS}`);
  return sourceFindings(files, install(['create authorization.k8s.io:selfsubjectaccessreviews']));
}

const DELETE = 'r.Delete(ctx, &corev1.Secret{})';
const FORBIDDEN = 'apierrors.IsForbidden(err)';
const [GO_ON, FAIL] = ['return ctrl.Result{}, nil', 'return ctrl.Result{}, err'];
const missing = (severity: string, resource = 'secrets') => [`${severity} rbac/missing-permission ${resource}`];

describe('a request that the code can do without', () => {
  it.each([
    `if err := ${DELETE}; err != nil && !${FORBIDDEN} { ${FAIL} }`,
    `err := ${DELETE}; if err != nil { if apierrors.IsNotFound(err) || ${FORBIDDEN} { ${GO_ON} }; ${FAIL} }`,
    `if err := ${DELETE}; client.IgnoreNotFound(err) != nil { if ${FORBIDDEN} { log.Info("no") } else { ${FAIL} } }`,
    `err := r.remove(&corev1.Secret{}); switch { case ${FORBIDDEN}: log.Info("no"); case err != nil: ${FAIL} }`,
    'err := r.remove(&corev1.Secret{}); if err == nil { count++ }',
    `if r.may() { ${DELETE} }`,
    `if !r.config.Prunes { ${GO_ON} }; ${DELETE}`,
    `if !r.hasSelector { ${GO_ON} }; ${DELETE}`,
    `allowed := r.may(); if !allowed { ${GO_ON} }; ${DELETE}`,
    `review := &authv1.SelfSubjectAccessReview{}; r.Create(ctx, review); if review.Status.Allowed { ${DELETE} }`,
  ])('is a note: %s', (body) => {
    expect(findings(body)).toEqual(missing('note'));
  });

  it.each([
    `if err := ${DELETE}; err != nil && !apierrors.IsNotFound(err) { ${FAIL} }`,
    `if err := ${DELETE}; ${FORBIDDEN} { return ctrl.Result{}, fmt.Errorf("no right") }`,
    `if err := ${DELETE}; ${FORBIDDEN} { return ctrl.Result{Requeue: true}, nil }`,
    `err := ${DELETE}; if ${FORBIDDEN} { log.Info("no") }; if err != nil { ${FAIL} }`,
    `err := ${DELETE}; err = other(); if ${FORBIDDEN} { ${GO_ON} }`,
    `if err := r.tidy(); ${FORBIDDEN} { ${GO_ON} }`,
    `if err := r.Get(ctx, key, &corev1.Secret{}); ${FORBIDDEN} { ${GO_ON} }`,
    `s := &corev1.Secret{}; if err := r.remove(s); ${FORBIDDEN} { ${GO_ON} }; r.remove(s)`,
    `err := ${DELETE}; if err == nil { count++ }; ${FAIL}`,
    `if err := ${DELETE}; err == nil { ${GO_ON} }`,
    `if !r.may() { ${DELETE} }`,
    `_ = ${DELETE}`,
    'if r.config.Prunes { r.tidy() }; r.tidy()',
    `if r.hasSelector { ${GO_ON} }; ${DELETE}`,
    `if r.config.DryRun { ${GO_ON} }; ${DELETE}`,
    `if r.may() || other { ${DELETE} }`,
  ])('is not this: %s', (body) => {
    expect(findings(body)).toEqual(missing('error'));
  });

  it('is a note after discovery, unless OpenShift always serves the API', () => {
    const remove = `u := &unstructured.Unstructured{}; u.SetAPIVersion("cert-manager.io/v1"); u.SetKind("Issuer"); r.Delete(ctx, u)`;
    const guarded = (body: string) => findings(`if ok, _ := r.serves(api); ok { ${body} }`);
    expect(guarded(remove)).toEqual(missing('note', 'issuers'));
    expect(guarded('r.Delete(ctx, &v1.Route{})')).toEqual(missing('warning', 'routes'));
  });
});
