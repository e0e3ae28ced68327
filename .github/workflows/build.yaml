# A tag vX.Y.Z publishes. That needs the repository variable REGISTRY (host and path, such as
# registry.example.com/platform), and the secrets REGISTRY_USERNAME and REGISTRY_PASSWORD.
# docs/releases.md says what is published, and how to verify it.
name: build

on:
  pull_request:
  push:
    branches: [main]
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    # Named, it also fails a pipeline whose first command fails.
    shell: bash

env:
  MAVEN_ARGS: --batch-mode --no-transfer-progress

jobs:
  test:
    name: ${{ matrix.tests }} on JDK ${{ matrix.java }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - {tests: sandbox, java: 17}
          - {tests: sandbox, java: 25}
          - {tests: long, java: 17}
          - {tests: pods, java: 25}
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
          # Tests build the released commits, and hack/check-version reads the tags.
          fetch-depth: 0
      - uses: actions/setup-java@b6effb05e454b25005698d916606bdc6ffcbf961 # v5.7.0
        with:
          distribution: temurin
          java-version: ${{ matrix.java }}
          cache: maven
      - uses: mamba-org/setup-micromamba@d7c9bd84e824b79d2af72a2d4196c7f4300d3476 # v3.0.0
        with:
          init-shell: none
      - if: matrix.tests == 'sandbox'
        run: |
          hack/check-version
          hack/lint-workflows
          mvn verify
      - if: matrix.tests == 'long'
        run: |
          hack/get-debian-tools "$RUNNER_TEMP/bin"
          PATH=$RUNNER_TEMP/bin:$PATH mvn verify -Dquick -Plong
      - if: matrix.tests == 'pods'
        uses: helm/kind-action@ef37e7f390d99f746eb8b610417061a60e82a6cc # v1.14.0
        with:
          cluster_name: kind
      - if: matrix.tests == 'pods'
        run: |
          mvn verify -Dquick -Ppods -De2e.kubeconfig="$HOME/.kube/config" -De2e.load="kind load image-archive" \
            -De2e.busybox=busybox:1.37
      - if: failure()
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: logs-${{ matrix.tests }}-${{ matrix.java }}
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
      # cosign signs as this workflow.
      id-token: write
    env:
      REGISTRY: ${{ vars.REGISTRY }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-java@b6effb05e454b25005698d916606bdc6ffcbf961 # v5.7.0
        with:
          distribution: temurin
          # No cache: what is signed is built only from the tag and from Maven's own downloads.
          java-version: 17
      - uses: azure/setup-helm@9bc31f4ebc9c6b171d7bfbaa5d006ae7abdb4310 # v5.0.1
      - uses: sigstore/cosign-installer@6f9f17788090df1f26f669e9d70d6ae9567deba6 # v4.1.2
      - name: Check the tag and the settings
        run: |
          : "${REGISTRY:?set the repository variable REGISTRY}"
          version=$(yq .version charts/clustersecret/Chart.yaml)
          if [[ $GITHUB_REF_NAME != "v$version" ]]; then
            echo "The tag is $GITHUB_REF_NAME, but the chart's version is $version." >&2
            exit 1
          fi
          if ! grep -qxF "## $version" CHANGELOG.md; then
            echo "CHANGELOG.md does not have $version as released." >&2
            exit 1
          fi
          echo "VERSION=$version" >>"$GITHUB_ENV"
      - name: Log in
        env:
          USERNAME: ${{ secrets.REGISTRY_USERNAME }}
          PASSWORD: ${{ secrets.REGISTRY_PASSWORD }}
        run: |
          docker login "${REGISTRY%%/*}" --username "$USERNAME" --password-stdin <<<"$PASSWORD"
          helm registry login "${REGISTRY%%/*}" --username "$USERNAME" --password-stdin <<<"$PASSWORD"
      - name: Build the plugin
        run: |
          mvn package -Dquick -DskipTests --projects cli --also-make \
            -Ddownload.url="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME"
      - name: Push and sign the images, with their SBOMs
        run: |
          hack/build-images "$REGISTRY" -Djib.to.tags="$VERSION"
          for process in controller webhook; do
            image=$(yq ".$process.image | .repository + \"@\" + .digest" target/images.yaml)
            cosign sign --yes --recursive "$image"
            cosign attest --yes --type cyclonedx --predicate "$process/target/clustersecret-$process.cdx.json" "$image"
          done
      - name: Push and sign the chart, with those images as its defaults
        run: |
          sed -i -e "s|repository: clustersecret-|repository: $REGISTRY/clustersecret-|" \
            -e '/No image is published/d' charts/clustersecret/values.yaml
          helm package charts/clustersecret --destination target/release
          helm push "target/release/clustersecret-$VERSION.tgz" "oci://$REGISTRY/charts" 2>&1 | tee target/pushed.txt
          digest=$(sed -n 's/^Digest: //p' target/pushed.txt)
          cosign sign --yes "$REGISTRY/charts/clustersecret@${digest:?helm push printed no digest}"
      - name: Sign and attach the files
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          cp cli/target/{kubectl-clustersecret,kubectl-clustersecret.tar.gz,clustersecret.yaml} \
            ./*/target/*.cdx.json target/images.yaml target/release
          awk -v heading="## $VERSION" '/^## / { inside = $0 == heading; next } inside' CHANGELOG.md >target/notes.md
          cd target/release
          sha256sum kubectl-clustersecret >kubectl-clustersecret.sha256
          sha256sum -- * >../SHA256SUMS
          mv ../SHA256SUMS .
          cosign sign-blob --yes --bundle SHA256SUMS.sigstore.json SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --notes-file ../notes.md ./*
