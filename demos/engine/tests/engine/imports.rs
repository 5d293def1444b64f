use jogak_engine::prelude::*;
use jogak_engine::{Light, LightKind, Mesh};

use crate::{assert_near, named};

fn import(name: &str, bytes: &[u8]) -> World {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    crate::files::open(&folder.path().join(name))
}

#[test]
fn gltf_keeps_what_is_disabled() {
    let world = import(
        "방.gltf",
        br#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0, 2, 3]}],
        "extensions": {"KHR_lights_punctual": {"lights": [{"type": "spot", "intensity": 9, "spot": {}}]}},
        "nodes": [
          {"name": "Hidden", "translation": [1, 0, 0], "children": [1], "extensions": {"KHR_node_visibility": {"visible": false}}},
          {"name": "Below", "translation": [0, 2, 0]},
          {"name": "Asleep", "extras": {"disabled": 1, "class": "Enemy"}},
          {"name": "Lamp", "extras": {"disabled_components": ["Light"]}, "extensions": {"KHR_lights_punctual": {"light": 0}}}]}"#,
    );
    let active =
        ["Hidden", "Below", "Asleep", "Lamp"].map(|name| world.is_active(named(&world, name)));
    assert_eq!(active, [false, false, false, true]);
    assert!(world.get::<Info>(named(&world, "Below")).unwrap().enabled);
    assert_near(world.position(named(&world, "Below")), [1.0, 2.0, 0.0]);
    let lamp = named(&world, "Lamp");
    assert!(
        world.get::<Light>(lamp).unwrap().intensity == 9.0
            && world.get_enabled::<Light>(lamp).is_none()
    );
}

const T3D: &str = r#"Begin Map
   Begin Level
      Begin Actor Class=/Script/Engine.StaticMeshActor Name=Chair_1
         Begin Object Class=/Script/Engine.StaticMeshComponent Name="StaticMeshComponent0"
         End Object
         Begin Object Class=/Script/Engine.AudioComponent Name="Creak"
         End Object
         Begin Object Name="StaticMeshComponent0"
            StaticMesh="/Script/Engine.StaticMesh'/Game/Props/Chair.Chair'"
            RelativeLocation=(X=100.0,Y=200.0,Z=300.0)
            RelativeRotation=(Pitch=20.0,Yaw=50.0,Roll=-35.0)
            RelativeScale3D=(Z=2.0)
            bHiddenInGame=True
         End Object
         Begin Object Name="Creak"
            AttachParent="StaticMeshComponent0"
            RelativeLocation=(X=10.0,Y=20.0,Z=30.0)
            bAutoActivate=False
         End Object
         RootComponent="StaticMeshComponent0"
         ActorLabel="의자"
      End Actor
      Begin Actor Class=/Script/Engine.SpotLight Name=Spot_1
         Begin Object Class=/Script/Engine.SpotLightComponent Name="LightComponent0"
            AttachParent="/Script/Engine.StaticMeshComponent'/Game/Map.Map:PersistentLevel.Chair_1.StaticMeshComponent0'"
            IntensityUnits=Lumens
            Intensity=314.159
            OuterConeAngle=60.0
            AttenuationRadius=450.0
            LightColor=(B=0,G=188,R=255,A=255)
            bVisible=False
         End Object
         RootComponent=SpotLightComponent'"LightComponent0"'
         bHidden=True
      End Actor
   End Level
End Map
"#;

#[test]
fn t3d_keeps_places_lights_meshes_and_switches() {
    let utf16: Vec<_> = format!("\u{feff}{}", T3D.replace('\n', "\r\n"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let world = import("map.T3D", &utf16);
    assert_eq!(
        world.level_value().unwrap(),
        import("map.t3d", T3D.as_bytes()).level_value().unwrap()
    );
    let [chair, creak, spot] = ["의자", "Creak", "Spot_1"].map(|name| named(&world, name));

    // The oracle is Unreal's rotation matrix, whose rows are the turned axes.
    let [(sp, cp), (sy, cy), (sr, cr)] =
        [20.0_f32, 50.0, -35.0].map(|degrees| degrees.to_radians().sin_cos());
    let forward = Vec3::new(cp * cy, cp * sy, sp);
    let right = Vec3::new(sr * sp * cy - cr * sy, sr * sp * sy + cr * cy, -sr * cp);
    let up = Vec3::new(-(cr * sp * cy + sr * sy), cy * sr - cr * sp * sy, cr * cp);
    let unreal =
        (Vec3::new(100.0, 200.0, 300.0) + forward * 10.0 + right * 20.0 + up * 60.0) / 100.0;
    assert_near(world.position(creak), [unreal.x, unreal.z, unreal.y]);

    assert_eq!(world.get::<Mesh>(chair).unwrap().path.as_str(), "Game/Props/Chair.glb");
    assert!(world.is_active(chair) && world.get_enabled::<Mesh>(chair).is_none());
    assert_eq!(world.get::<Info>(creak).unwrap().disabled, ["UnrealComponent"]);
    let (light, info) = (*world.get::<Light>(spot).unwrap(), world.get::<Info>(spot).unwrap());
    assert!(world.parent(spot) == Some(chair) && !info.enabled && info.disabled == ["Light"]);
    let LightKind::Spot { outer, .. } = light.kind else { panic!("{light:?}") };
    assert_near(Vec3::new(light.intensity, light.range, outer.cos()), [100.0, 4.5, 0.5]);
    assert_near(light.color, [1.0, 0.503, 0.0]);
    assert_near(
        world.placement(spot).transform_vector3(light.direction),
        [forward.x, forward.z, forward.y],
    );
}
