package main

import (
	"context"
	"log"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

// +kubebuilder:rbac:groups="",resources=configmaps,verbs=get;list

func main() {
	config, err := rest.InClusterConfig()
	if err != nil {
		log.Fatal(err)
	}
	configMaps := kubernetes.NewForConfigOrDie(config).CoreV1().ConfigMaps("shop")
	if err := configMaps.Delete(context.Background(), "old-prices", metav1.DeleteOptions{}); err != nil {
		log.Fatal(err)
	}
}
