// Runs in the browser for web.py: plays one pair, notes what is where, and draws its picture.
import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { VRMLoaderPlugin } from "@pixiv/three-vrm";
import {
  VRMAnimationLoaderPlugin,
  VRMLookAtQuaternionProxy,
  createVRMAnimationClip,
} from "@pixiv/three-vrm-animation";

const WIDTH = 200;
const HEIGHT = 280;

async function player(job, gltf, clip, update) {
  const nodes = await gltf.parser.getDependencies("node");
  const mixer = new THREE.AnimationMixer(gltf.scene);
  const action = mixer.clipAction(clip).setLoop(THREE.LoopOnce);
  action.clampWhenFinished = true;
  if (job.facesBack) gltf.scene.rotation.y = Math.PI;
  gltf.scene.traverse((object) => (object.frustumCulled = false));

  function go(frame) {
    action.reset().play();
    mixer.setTime(job.times[frame]);
    update();
    gltf.scene.updateMatrixWorld(true);
  }
  const matrices = () => nodes.map((node) => node.matrixWorld.toArray());
  return { object: gltf.scene, nodes, go, matrices };
}

// A mesh of several primitives is a group, each of whose children has the weights.
function shapesOf(node) {
  return [...((node.isGroup ? node.children[0] : node)?.morphTargetInfluences ?? [])];
}

async function loadGlb(job) {
  const gltf = await new GLTFLoader().loadAsync(`${job.folder}/performed.glb`);
  const played = await player(job, gltf, gltf.animations[0], () => {});
  return { ...played, face: () => ({ shapes: played.nodes.map(shapesOf) }) };
}

async function loadVrma(job) {
  const loader = new GLTFLoader()
    .register((parser) => new VRMLoaderPlugin(parser))
    .register((parser) => new VRMAnimationLoaderPlugin(parser));
  const gltf = await loader.loadAsync(`${job.folder}/me.vrm`);
  const { vrm } = gltf.userData;
  const [animation] = (await loader.loadAsync(`${job.folder}/take.vrma`)).userData.vrmAnimations;
  if (vrm.lookAt) {
    const proxy = new VRMLookAtQuaternionProxy(vrm.lookAt);
    proxy.name = "gaze";
    vrm.scene.add(proxy);
  }

  const clip = createVRMAnimationClip(animation, vrm);
  const weights = () => vrm.expressionManager.expressions.map((e) => [e.expressionName, e.weight]);
  return {
    ...(await player(job, gltf, clip, () => vrm.update(0))),
    face: () => ({ expressions: Object.fromEntries(vrm.expressionManager ? weights() : []) }),
  };
}

function stickFigure({ parents, pose }) {
  const geometry = new THREE.BufferGeometry();
  const object = new THREE.Group().add(
    new THREE.LineSegments(geometry, new THREE.LineBasicMaterial({ color: "black" })),
    new THREE.Points(geometry, new THREE.PointsMaterial({ color: "red", size: 3 })),
  );
  object.traverse((part) => (part.frustumCulled = false));

  function go(frame) {
    const at = pose[frame];
    const ends = parents.flatMap((parent, i) => (parent < 0 ? [] : [...at[parent], ...at[i]]));
    geometry.setAttribute("position", new THREE.Float32BufferAttribute(ends, 3));
  }
  return { object, go };
}

function draw(job, subjects) {
  const renderer = new THREE.WebGLRenderer({ antialias: true });
  renderer.setSize(WIDTH, HEIGHT);
  const sheet = document.createElement("canvas");
  sheet.width = WIDTH * job.views[0].length;
  sheet.height = HEIGHT * job.views.length;
  const context = sheet.getContext("2d");
  const floor = new THREE.GridHelper(40, 160, "gray", "gray");
  const lamp = new THREE.DirectionalLight("white", 2);
  const scene = new THREE.Scene().add(floor, lamp, new THREE.AmbientLight("white", 1));
  scene.background = new THREE.Color("#dde4ea");

  for (const [row, views] of job.views.entries()) {
    for (const [column, view] of views.entries()) {
      const { object, go } = subjects[view.subject];
      const [x, y] = [(view.size * WIDTH) / HEIGHT / 2, view.size / 2];
      // The near plane cuts away whatever would hide a hand.
      const depth = view.label.endsWith("hand") ? y : view.size;
      const camera = new THREE.OrthographicCamera(-x, x, y, -y, 1 - depth, 1 + depth);
      const centre = new THREE.Vector3(...view.centre);
      camera.position.fromArray(view.eye).add(centre);
      camera.up.fromArray(view.up);
      camera.lookAt(centre);
      lamp.position.fromArray(view.eye).add(camera.up);
      floor.visible = view.subject !== "source" && ["body", "feet"].includes(view.label);

      go(view.frame);
      renderer.render(scene.add(object), camera);
      scene.remove(object);
      context.drawImage(renderer.domElement, column * WIDTH, row * HEIGHT);
      const label = `${view.subject}: ${view.label}, ${job.times[view.frame].toFixed(1)} s`;
      context.fillText(label, column * WIDTH + 4, row * HEIGHT + 12);
      context.strokeRect(column * WIDTH, row * HEIGHT, WIDTH, HEIGHT);
    }
  }
  return sheet.toDataURL("image/png");
}

export async function run(job) {
  const players = { glb: await loadGlb(job), ...(job.isVrm && { vrma: await loadVrma(job) }) };
  const found = {};
  for (const [name, played] of Object.entries(players)) {
    found[name] = job.times.map((_, frame) => {
      played.go(frame);
      return { matrices: played.matrices(), ...played.face() };
    });
  }
  if (job.picture) found.picture = draw(job, { ...players, source: stickFigure(job.source) });
  return JSON.stringify(found);
}
