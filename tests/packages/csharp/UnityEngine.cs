// Stands in for Unity: the little of it that the sample uses, and a player loop to run that in.
#nullable enable
using System;
using System.Reflection;
using System.Threading;
using Lockstep.Netcode;
using UnityEngine;

static class PlayerLoop
{
    const BindingFlags Private = BindingFlags.Instance | BindingFlags.NonPublic;

    // These would be ambiguous if the package had types of the same names.
    public static (Event, Pose)? Unity { get; set; }

    static int Main(string[] args)
    {
        if (Worker.IsRequested) return Worker.Run(Race.Game);
        var component = new RaceClient();
        void Send(string message) => typeof(RaceClient).GetMethod(message, Private)!.Invoke(component, null);
        typeof(RaceClient).GetField("server", Private)!.SetValue(component, args[0]);
        for (Send("OnEnable"); component.enabled; Thread.Sleep(4))
            Send("Update");
        Send("OnDisable");
        return 0;
    }
}

namespace UnityEngine
{
    public sealed class Event { }
    public struct Pose { }
    public sealed class SerializeField : Attribute { }
    public enum KeyCode { Space }
    public enum PrimitiveType { Capsule }

    public class MonoBehaviour
    {
        public bool enabled = true;
    }

    public static class Application
    {
        public static bool runInBackground;
    }

    public static class Input
    {
        public static bool GetKey(KeyCode key) => key == KeyCode.Space;
    }

    public static class Debug
    {
        public static void Log(object message) => Console.WriteLine(message);
    }

    public struct Vector3
    {
        public float x, y, z;

        public Vector3(float x, float y, float z) => (this.x, this.y, this.z) = (x, y, z);
    }

    public sealed class Transform
    {
        public Vector3 position;
    }

    public sealed class GameObject
    {
        public readonly Transform transform = new();

        public static GameObject CreatePrimitive(PrimitiveType type) => new();
    }
}
