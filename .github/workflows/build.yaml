# A tag vX.Y.Z publishes. That needs the repository variable REGISTRY (host and path, such as
# registry.example.com/platform), and the secrets REGISTRY_USERNAME and REGISTRY_PASSWORD.
name: build

on:
  pull_request:
  push:
    branches: [main]
    tags: ["v*"]

permissions:
  contents: read

env:
  MAVEN_ARGS: --batch-mode --no-transfer-progress

jobs:
  test:
    name: ${{ matrix.tests }}
    strategy:
      fail-fast: false
      matrix:
        tests: [sandbox, long, pods]
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          # A long test builds the released commit.
          fetch-depth: 0
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 17
          cache: maven
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - if: matrix.tests == 'sandbox'
        run: mvn verify
      - if: matrix.tests == 'long'
        run: |
          hack/get-debian-tools "$RUNNER_TEMP/bin"
          PATH=$RUNNER_TEMP/bin:$PATH mvn verify -Dquick -Plong
      - if: matrix.tests == 'pods'
        uses: helm/kind-action@v1
        with:
          cluster_name: kind
      - if: matrix.tests == 'pods'
        run: mvn verify -Dquick -Ppods -De2e.kubeconfig="$HOME/.kube/config" -De2e.load="kind load image-archive"
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: logs-${{ matrix.tests }}
          path: |
            e2e/target/sandboxes/**/*.log
            */target/*-reports/

  publish:
    if: github.ref_type == 'tag'
    needs: test
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: write
    env:
      REGISTRY: ${{ vars.REGISTRY }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 17
          cache: maven
      - uses: azure/setup-helm@v4
      - name: Check the tag and the settings
        run: |
          : "${REGISTRY:?set the repository variable REGISTRY}"
          version=$(yq .version charts/clustersecret/Chart.yaml)
          if [[ $GITHUB_REF_NAME != "v$version" ]]; then
            echo "The tag is $GITHUB_REF_NAME, but the chart's version is $version." >&2
            exit 1
          fi
      - name: Log in
        env:
          USERNAME: ${{ secrets.REGISTRY_USERNAME }}
          PASSWORD: ${{ secrets.REGISTRY_PASSWORD }}
        run: |
          docker login "${REGISTRY%%/*}" --username "$USERNAME" --password-stdin <<<"$PASSWORD"
          helm registry login "${REGISTRY%%/*}" --username "$USERNAME" --password-stdin <<<"$PASSWORD"
      - name: Push the images
        run: mvn package jib:build -Dquick -DskipTests -Dimage.registry="$REGISTRY"
      - name: Push the chart, with those images as its defaults
        run: |
          sed -i -e "s|repository: clustersecret-|repository: $REGISTRY/clustersecret-|" \
            -e '/No image is published/d' charts/clustersecret/values.yaml
          helm package charts/clustersecret
          helm push "clustersecret-${GITHUB_REF_NAME#v}.tgz" "oci://$REGISTRY/charts"
      - name: Publish the kubectl plugin
        env:
          GH_TOKEN: ${{ github.token }}
        working-directory: cli/target
        run: |
          sha256sum kubectl-clustersecret > kubectl-clustersecret.sha256
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes \
            kubectl-clustersecret kubectl-clustersecret.sha256
