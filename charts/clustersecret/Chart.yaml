apiVersion: v2
name: clustersecret
description: Puts a Secret into many Kubernetes namespaces and keeps it right.
type: application
# The one place that sets the version of the chart, the jars, the images and the plugin. Keep the two
# equal and unquoted: Maven and the scripts in hack/ read them too.
version: 0.3.0
appVersion: 0.3.0
# Webhook match conditions need 1.30.
kubeVersion: ">= 1.30.0-0"
keywords: [secrets, replication, operator]
